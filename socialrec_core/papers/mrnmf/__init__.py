"""The MRNMF paper's lesson and experiments."""
