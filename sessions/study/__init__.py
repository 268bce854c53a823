"""Trials: many sessions run from one plan, on the same hidden problems."""
