"""How the monitor is doing: for people, for probes and for Prometheus."""
