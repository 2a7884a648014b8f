"""What the window shows, and the background work that keeps it current. No widgets."""
