"""Trends, charts and the daily report."""
