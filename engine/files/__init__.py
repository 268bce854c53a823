"""Readers of what people write: scenarios and rate grids."""
