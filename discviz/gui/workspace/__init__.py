"""What the window knows, and the work it has running."""
