"""Glozz: a text (`.ac`) and its stand-off annotation (`.aa`), alone or in STAC's layout."""
