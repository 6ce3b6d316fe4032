"""Figures for print: laid out for a given width, in type of one size that is never scaled."""
