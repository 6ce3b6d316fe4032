"""How predictions are made: scorers, their cache, and systems with their presets.

A *scorer* gives each dialogue a table of scores: it is a model, a file of scores or a user's
function. A *system* is a scorer with a distribution and a decoder's settings. A *preset* is a
system with a name. A *stand-in* is a quick scorer that is shown while a slow one works. Scores are
*in-sample* on dialogues that the settings were tuned on.
"""
