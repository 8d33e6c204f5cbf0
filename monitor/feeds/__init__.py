"""Fetching and parsing feeds."""
