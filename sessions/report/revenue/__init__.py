"""The sections of a revenue session's reports. `contents.py` puts them in order."""
