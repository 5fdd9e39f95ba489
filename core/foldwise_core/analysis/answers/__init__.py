"""The plain answers: one file for each question, or for one part of it."""
