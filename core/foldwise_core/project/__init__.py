"""Saving and opening the user's work."""
