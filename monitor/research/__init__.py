"""Published methods, runnable on any labelled file, and the social and irony models."""
