"""What the user came to do: one file for each job, and their list."""
