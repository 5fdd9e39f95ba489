"""Each chart as a table and how to draw it."""
