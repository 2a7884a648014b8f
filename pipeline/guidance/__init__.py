"""What a solved board tells the person at the table: which piece to lay next, and whether any is missing."""

from pipeline.guidance import order, stock

__all__ = ["order", "stock"]
