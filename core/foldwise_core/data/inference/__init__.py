"""Inference from cells: where the table lies, and the kind and values of each column."""
