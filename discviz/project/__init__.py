"""The user's saved work."""
