"""Play a hotel's real reservations again under another rate grid, to see what it would earn."""
