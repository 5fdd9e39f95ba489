"""What the table shows about its rows: one file for each thing that is inferred."""
