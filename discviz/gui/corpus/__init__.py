"""The list of dialogues, and its filter."""
