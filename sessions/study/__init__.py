"""Many sessions: studies and comparisons."""
