"""Figures for print: laid out for a given width, in type of one size that is never scaled.

A *panel* is a part of a figure, such as one graph. It is made of named *nodes* and the *arrows*
between them, as a TikZ picture is. A *look* is how one kind of link or CDU is printed.
"""
