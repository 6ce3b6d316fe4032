"""Dialogs for export, downloads, training and help."""
