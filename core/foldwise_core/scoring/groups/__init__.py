"""Rows sorted into groups, bands and periods, and how far their shares move."""
