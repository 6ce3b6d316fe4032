"""Features, models and training."""
