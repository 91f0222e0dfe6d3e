"""Models that share users out among overlapping communities."""
