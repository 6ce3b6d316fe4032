"""Taking data and figures out of the window.

*Data* is a layer, the predictions or a table of changes. A *figure* is a picture or a chart laid
out as a page of shapes.
"""
