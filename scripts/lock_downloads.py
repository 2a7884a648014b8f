"""Write each download's conda.lock: python3 scripts/lock_downloads.py

Needs micromamba.
"""

import json
import os
import subprocess

from bundling.recipe import PYTHON, SYSTEMS, System

HEADER = "# The conda-forge packages of this download. Written by scripts/lock_downloads.py.\n"
TORCH = ("pytorch", "torchvision")
WHEELS_OWN = (  # the wheels bring their own copy of these, or only a compiler needs them
    *("gmp", "mpc", "mpfr", "typing-extensions", "ld_impl_linux-64"),
    *("lcms2", "lerc", "libdeflate", "libfreetype", "libfreetype6", "libtiff", "openjpeg", "zlib-ng"),
)


def solve(system: System) -> list[dict]:
    command = ["micromamba", "create", "--name=lock", "--dry-run", "--json", f"--platform={system.conda_platform}"]
    command += ["--override-channels", "--channel=conda-forge", f"python={PYTHON}", *system.conda]
    answer = subprocess.run(command, env=os.environ | system.oldest, stdout=subprocess.PIPE, check=True)
    return json.loads(answer.stdout)["actions"]["LINK"]


def is_kept(package: dict) -> bool:
    """Python libraries come as wheels, at the versions of requirements.lock."""
    is_python_library = any(need.split()[0] == "python" for need in package["depends"])
    return package["name"] in TORCH or not (is_python_library or package["name"] in WHEELS_OWN)


if __name__ == "__main__":
    for system in SYSTEMS.values():
        lines = sorted(f"{each['name']}={each['version']}={each['build']}\n" for each in solve(system) if is_kept(each))
        system.lock.write_text(HEADER + "".join(lines), encoding="utf-8")
