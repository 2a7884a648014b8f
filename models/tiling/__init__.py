"""Training puzzles of square tiles, cut and augmented on the device, for the edge network and PuzLM."""
