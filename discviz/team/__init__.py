"""Working with several annotators: handing out, gathering, agreement and curation.

The *lead* gives each annotator a *hand-out*, which is a project of their own with some of the
lead's dialogues. All the hand-outs of one project are a *campaign*. *Gathering* applies what a
returned file has changed to that person's layer in the lead's project. Their corrections of the
text become *proposals*. *Curation* then makes one gold layer out of everyone's.
Work goes back and forth in *rounds*, with *messages* on single dialogues. A layer's *identity* says
whose it is, whatever it is called. Work is *independent* if its person had not seen others' links.
"""
