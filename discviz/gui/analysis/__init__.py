"""The analysis dock: from a corpus score to the links behind it, and why they are wrong."""
