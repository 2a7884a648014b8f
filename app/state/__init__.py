"""The open puzzle, its commands and history, and the background work that keeps it current. No widget, and no pixel.

The window and the phone's page are two views of one `Workspace`. It lives on the main thread.
"""
