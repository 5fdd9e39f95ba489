"""The window and the headless commands."""
