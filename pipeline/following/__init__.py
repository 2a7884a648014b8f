"""Following a puzzle over days: the table as it is now, a piece in the hand, and the cure for a mistake."""
