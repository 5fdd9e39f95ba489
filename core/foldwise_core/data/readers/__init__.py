"""A file as cells: one module for each format. Each imports its library only when it is used."""
