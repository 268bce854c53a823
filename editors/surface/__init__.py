"""Our own editor: it fits a small family of smooth, monotone tables to the report."""
