"""The records, shares, clock and errors that every other package uses."""
