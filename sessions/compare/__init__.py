"""Compare audited sessions: which count, under what conditions, and with what statistics."""
