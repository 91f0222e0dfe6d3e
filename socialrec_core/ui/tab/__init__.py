"""One browser tab's state, and its address."""
