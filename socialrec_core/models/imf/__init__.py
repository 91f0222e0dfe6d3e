"""IMF: matrix factorisation guided by the communities of the user and item networks."""
