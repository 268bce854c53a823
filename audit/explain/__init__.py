"""Explain why an audit came out as it did.

This code reveals the benchmark and the held-out episodes, so it may only run after the audit.
"""
