"""The Recommend page's sections."""
