"""The workspace in pixels, for the window and the phone alike: images, scenes and what lies where. No widget."""
