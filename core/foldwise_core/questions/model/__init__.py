"""Which model? The leaderboard, and whether its gaps are real."""
