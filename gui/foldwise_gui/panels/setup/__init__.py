"""The set-up dock: one file for each of its numbered parts."""
