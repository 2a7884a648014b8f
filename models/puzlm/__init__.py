"""PuzLM: border tokens in, one cell for each piece out."""
