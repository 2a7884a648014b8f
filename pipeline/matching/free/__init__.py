"""Matching pieces of a free cut to the picture, at any point and angle."""
