"""The menus, and the commands that need a widget."""
