"""The courier that empties the outbox, and one module for each channel."""
