"""The IMF paper's lesson and experiments."""
