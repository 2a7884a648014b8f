"""The PuzzleMap classifier: which candidate cell a piece shows, and at which turn."""
