"""One folder for each question: its statistics, checks, answers, figures and tables."""
