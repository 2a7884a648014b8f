"""Evidence that two sides are mates."""
