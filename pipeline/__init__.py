"""From photos of loose pieces to a solved board.

Throughout: images are RGB uint8, x runs right and y down, angles are degrees clockwise, and a turn is a
clockwise quarter turn. Sides and directions count 0 to 3 clockwise from the top, so after `turn` turns
side `s` of a piece faces direction `(s + turn) % 4`.
"""

import lazy_loader

from models.device_choice import use_device

# The names in __init__.pyi. Each is imported when it is first used, so that the window starts without scipy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["use_device"]
