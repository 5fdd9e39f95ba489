"""Why? Drivers, effects, the reasons for a row, and what sets clusters apart."""
