"""Models that learn an order from ratings."""
