"""The command line and the window. No vision code."""
