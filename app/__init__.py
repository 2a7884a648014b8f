"""The command line, the window and the phone's page. No vision code."""
