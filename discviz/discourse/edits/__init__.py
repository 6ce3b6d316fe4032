"""Edits as functions from dialogues to dialogues.

Only `links.confirm` takes the model's mark off a link or a CDU, so no other edit can make a
prediction into gold.
"""
