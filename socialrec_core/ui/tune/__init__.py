"""The Tune page's sections."""
