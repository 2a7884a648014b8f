"""The phone as camera and second screen: one more view of a workspace. Its page is in assets/phone.

The server has a thread of its own, and whatever touches the workspace crosses the bridge to the main thread.

server.py, routes.py   HTTP, behind guard.py
remote.py              what the page can do, and the state that it shows
cards.py, scenes.py    that state's words and pictures
inbox.py, spool.py     the photos that it has sent, until the puzzle has them
"""
