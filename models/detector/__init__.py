"""The YOLO network that finds loose pieces."""
