"""What is wrong with the data or the results, and how to mend it."""
