"""The most that Jigsight takes on. Each is well above what people bring, and is checked before memory is spent."""

MAX_PIXELS = 250_000_000  # in one image; the largest phone cameras give 200 million
MAX_IMAGE_BYTES = 2_000_000_000
MAX_TOTAL_PIXELS = 12_000_000_000  # in all the photos of one puzzle
MAX_PHOTOS = 5_000
MAX_PIECES = 10_000
MAX_PROJECT_BYTES = 8_000_000_000  # unpacked
