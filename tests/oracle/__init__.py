"""Slow, plain statements of what the decoders must find. They share no logic with them."""
