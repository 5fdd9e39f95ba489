"""The session, the results model, background tasks, autosave and preferences."""
