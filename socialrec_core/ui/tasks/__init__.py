"""Long work: one kind of task, one progress display and one Stop."""
