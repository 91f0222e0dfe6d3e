"""Losses, penalties and the methods that minimise their sum."""
