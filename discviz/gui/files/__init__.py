"""Opening corpora, keeping the project, and what the user must know about them."""
