"""Grouping headlines into events, and how grave they are."""
