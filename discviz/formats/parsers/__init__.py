"""Parsers' output that is not a corpus, and is read beside the gold that it was made for."""
