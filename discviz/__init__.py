"""See, decode and correct the discourse structure of dialogue."""
