"""Taking data and figures out of the window."""
