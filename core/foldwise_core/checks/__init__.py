"""What is wrong with a table, found before any model sees it."""
