"""From users' files to tidy tables: files → tables → outlines → a role and columns for each → cells."""
