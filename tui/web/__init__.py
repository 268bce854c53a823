"""A person's seat in a browser. It needs the `web` extra."""
