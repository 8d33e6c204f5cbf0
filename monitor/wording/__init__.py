"""Translations, and how each language writes numbers, times and findings."""
