"""Evidence from the picture: which cell and turn suit each piece."""
