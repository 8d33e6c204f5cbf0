"""The query language: reading a query, and the written forms that its words find."""
