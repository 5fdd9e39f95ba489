"""Files to tables: readers, column kinds, labels and built-in examples."""
