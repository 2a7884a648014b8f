"""The one boundary in front of torch and other slow libraries.

lazy.pyi lists what lies behind it. `lazy.NAME` imports the module on first use, so a job loads only what it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("pipeline", __file__)
