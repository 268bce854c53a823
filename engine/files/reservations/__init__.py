"""Reservation exports: rows, then columns by their role, then stays. No guest's data is kept."""
