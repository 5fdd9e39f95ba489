"""Files to tables: readers, inference of layout and kinds, labels, steps and examples."""
