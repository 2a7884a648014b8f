"""The steps of scripts/bundle.py."""
