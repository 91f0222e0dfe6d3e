"""A file a model: its parameters, presets and what it composes."""
