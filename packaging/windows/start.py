"""What Jigsight.exe runs. It ends with status 0 unless it failed before it could say so itself."""

import ctypes

from app.cli.windowed import main

# Otherwise the taskbar takes the window for Python's. The Start menu's shortcut has the same name.
ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Jigsight.Jigsight")
main()
