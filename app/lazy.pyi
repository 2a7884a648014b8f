from .cli.commands import COMMANDS as COMMANDS
from .cli.serve import serve_page as serve_page
from .window import run_window as run_window
from .window.phone_dialog import PhoneDialog as PhoneDialog
