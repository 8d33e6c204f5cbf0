"""Rules, episodes, messages and their delivery."""
