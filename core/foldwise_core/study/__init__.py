"""A recipe applied to a table: which rows, inputs and answers take part."""
