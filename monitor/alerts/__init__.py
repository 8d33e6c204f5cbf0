"""Deciding when to alert, and whom. The daemon and `backtest` run the same code."""
