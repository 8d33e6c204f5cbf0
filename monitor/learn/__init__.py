"""Training and measuring. Needs the `learn` extra."""
