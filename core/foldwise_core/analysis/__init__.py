"""What the results say: the leaderboard and the verdict."""
