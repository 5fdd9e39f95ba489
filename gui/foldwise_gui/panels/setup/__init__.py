"""The set-up: the bar that names the job, and the sections of More options."""
