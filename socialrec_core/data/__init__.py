"""Datasets: reading, describing, filtering and splitting them."""
