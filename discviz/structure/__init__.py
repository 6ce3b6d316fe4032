"""What follows from an annotation: heads, dependency graphs, the right frontier and checks."""
