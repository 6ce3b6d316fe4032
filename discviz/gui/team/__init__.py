"""Working with several annotators: handing out, gathering, and the tables of their work.

The *lead* writes each annotator a project of their own, a *hand-out*, and *gathers* those that come
back. `discviz.team` does the work, and defines the further terms.
"""
