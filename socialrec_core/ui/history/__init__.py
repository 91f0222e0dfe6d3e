"""The run history, on the Tune page."""
