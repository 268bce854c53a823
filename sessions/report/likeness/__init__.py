"""The sections of a likeness session's report, a file each. `contents.py` puts them in order."""
