"""The dashboard, the calm feed and the JSON API."""
