"""Similarities, networks, communities, cores and layout."""
