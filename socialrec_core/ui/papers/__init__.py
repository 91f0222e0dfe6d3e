"""The Papers page's sections."""
