"""The STListRank-MF paper's lesson and experiments."""
