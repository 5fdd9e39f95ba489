"""Cells as numbers, dates, durations and labels."""
