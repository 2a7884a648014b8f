"""The phone as camera and second screen. Its page is in assets/phone.

The page is one more view of the window's workspace. The server has a thread of its own, and whatever touches the
workspace crosses the bridge to the window's thread.

dialog.py, windowless.py   Use My Phone, and `jigsight serve`
server.py, routes.py       HTTP, behind guard.py
remote.py                  what the page can do, and the state that it shows
inbox.py, spool.py         the photos that it has sent, until the puzzle has them
"""
