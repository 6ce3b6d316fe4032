"""Working with several annotators: handing out, gathering, and the tables of their work."""
