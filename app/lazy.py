"""The parts of the app that are slow to load, and that most runs do without: Qt, dialogs, the server, the commands.

lazy.pyi lists them. `lazy.NAME` imports the module on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("app", __file__)
