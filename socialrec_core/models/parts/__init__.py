"""What several models share. Nothing here is a model by itself."""
