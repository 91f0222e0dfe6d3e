"""Social EASE: many signals, a shortlist, and a learned mix."""
