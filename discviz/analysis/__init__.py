"""Comparing graphs: the matcher, and the scores, breakdowns and explanations built on it."""
