"""What a trained model holds, and why it suggests what it does."""
