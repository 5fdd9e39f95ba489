"""Several files as one table, and later files read as the first was."""
