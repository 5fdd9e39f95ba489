"""What should I do? Whom to act on, what that earns, and what to automate."""
