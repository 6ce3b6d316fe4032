"""Features, models and training: from a dialogue's text to a table of scores.

A model reads each EDU's *terms* (words and n-grams), *cues* (yes-or-no features) and *mood* (a
rough dialogue act), and features of each *pair* of EDUs. *Local* models score a pair by itself. A
*pass* scores it again, given the scores of the pairs around it. A *span* is a possible CDU. In
the code, `i` holds the pairs' sources and `j` their targets, as rows of `Edus`.

A *game* is a group of dialogues that must not be split between training and testing. A model has
`Weights` for each *fold* of games, trained without that fold. It recognises a training dialogue by
its *shingles*, which are hashes of runs of letters, and uses the weights that left it out.

`training` splits a corpus into folds, `stacking` trains the stages of one fold in turn, and
`fitting` fits a single learner. Only those need SciPy and scikit-learn.

Model files hold the names of the classes in `models._RECORDS` and of their fields, so renaming
one would make stored models unreadable.
"""
