"""Fit a scenario to a hotel's reservations: nights, then seasons, then each market's demand."""
