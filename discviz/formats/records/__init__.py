"""The one importer for records: the rows of any table, or the objects of any JSON.

A *choice* names the field that plays each role, as in `{"speaker": "who", "text": "said"}`. It is
the user's, a preset's, or follows from a table's headings.
"""
