"""Training the model that groups headlines into events."""
