"""Odds ratios, and whether a column adds anything to the others."""
