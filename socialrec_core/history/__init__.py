"""Saved runs: their format, where they are kept, and code that repeats them."""
