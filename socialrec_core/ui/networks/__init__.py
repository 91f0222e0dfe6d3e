"""The Networks page's sections."""
