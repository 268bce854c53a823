"""Offer a trial's seats over the network. It needs the `agents` extra or the `web` extra."""
