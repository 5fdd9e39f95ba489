"""What each command does: the questions that it asks, and the job that it starts."""
