"""The user's saved work, in one SQLite file.

A *state* is all that a project holds at one time: the text, and the layers over it. An *edit* is
the next state, with a title that says what was done. A `Project` stores each edit as a *step* of
its *history*. The steps that a user can take back are its *entries*. Its *memory* holds what is not
worth an entry, such as the position and the settings, and its *summary*.

A project's *source* is the corpus that it was opened from, and its *work* is all that the source
does not hold. It is *unnamed* while it lies in the user's data folder, the *registry*, and *named*
once the user has saved it elsewhere. A *fingerprint* of its text finds it again when the source has
moved. A *hand-out* is a project that the *lead* has made for one annotator.
"""
