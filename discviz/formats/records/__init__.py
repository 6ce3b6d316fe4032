"""The one importer for *records*: the rows of any table, or the objects of any JSON.

A *role* is what a field can be, such as the speaker or the text. A *choice* names the field that
plays each role, as in `{"speaker": "who", "text": "said"}`. It is the user's, or follows from a
table's headings, or is part of a *preset*, which describes one chat program's export.
"""
