"""The Analysis panel: from a corpus score to the links behind it, and why they are wrong.

A *page* is one tab, with a table. It computes only while it is visible, and again when its *inputs*
change. Its *basis* is the sentences that say what the figures cover. A *hit* is one of the links
that a cell counts. The *list* shows the hits of the chosen cell.
"""
