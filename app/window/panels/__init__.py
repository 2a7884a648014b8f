"""The panels and dialogs around the views."""
