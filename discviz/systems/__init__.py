"""How predictions are made: scorers, their cache, and systems with their presets."""
