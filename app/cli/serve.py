"""`jigsight serve`: the phone page without the window."""

import os
import sys
from argparse import Namespace
from functools import partial
from ipaddress import ip_address
from urllib.parse import urlsplit

from app.cli.console import complain
from app.cli.streams import say, tell
from pipeline.errors import InputError
from pipeline.project import ProjectFile
from pipeline.system.disk import check_outputs


def serve(options: Namespace) -> int:
    if options.source and (options.sample or options.project):
        raise InputError(f"{options.source} is a project, and is saved in place. Leave out --sample and --project.")
    if options.project and os.path.lexists(options.project):
        raise InputError(f"{options.project} exists. To go on with it, leave out --project; or choose another name.")
    path = options.source or options.project
    file = ProjectFile(path) if path else None
    puzzle = file.open() if file and options.source else None
    check_outputs([path] if path else [])
    if sys.platform == "win32":
        import torch  # noqa: F401 - its libraries are reported not to load there after Qt's

    from app.phone import windowless  # loads Qt, which the other commands do without

    windowless.serve(
        puzzle,
        file,
        sample=options.sample,
        host=options.host,
        port=options.port,
        device=options.device,
        announce=partial(_announce, is_saved=bool(path)),
        tell=complain,
    )
    raise KeyboardInterrupt  # nothing else ends it


def _announce(url: str, is_saved: bool) -> None:
    import segno  # the other commands need not wait for it

    say(url)
    if ip_address(urlsplit(url).hostname or "").is_loopback:
        tell("Only this computer can open that. For a phone, give --host this computer's address at home.")
    else:
        if sys.stderr.isatty():
            segno.make_qr(url).terminal(sys.stderr, compact=True)
        tell("Open that on your phone. The link is not encrypted, so use it on a home network only.")
    tell("Every change is saved." if is_saved else "No project is being saved: --project FILE would save one.")
    tell("Ctrl-C stops it.")
