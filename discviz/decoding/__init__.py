"""From local scores to a graph."""
