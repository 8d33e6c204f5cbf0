"""How the shipped weights are made. Needs the `recipe` extra."""
