"""Offer sessions to outside agents over MCP. It needs the `agents` extra."""
