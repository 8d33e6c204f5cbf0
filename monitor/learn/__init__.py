"""Training and measuring. Training needs the `learn` extra."""
