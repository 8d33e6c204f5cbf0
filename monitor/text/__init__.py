"""Cleaning text for display, and normalising it for matching and for the models."""
