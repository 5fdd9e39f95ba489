"""One chart class for each shape of figure."""
