"""config.toml as pydantic models."""

from monitor.config.load import find_config, load_config
from monitor.config.rules import Rule, Watchlist
from monitor.config.sections import Config, Email, Webhook

__all__ = ["Config", "Email", "Rule", "Watchlist", "Webhook", "find_config", "load_config"]
