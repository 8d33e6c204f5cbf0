"""Importing archives and exporting what is stored."""
