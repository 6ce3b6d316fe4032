"""Plain coordinates for the transcript view and the Graphviz view, and figures made of them."""
