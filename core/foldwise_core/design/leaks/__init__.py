"""Inputs that would not be known in time."""
