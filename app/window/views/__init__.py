"""The photo, the board and the tray: what is drawn on them, and their gestures."""
