"""Threads, compiled kernels and the cache: what every other layer runs on."""
