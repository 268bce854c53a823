"""The session file: its lines, their formats, and the state that they add up to."""
