"""De-duplication, and the one way into the store."""
