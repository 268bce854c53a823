"""The `earn` editor: a search for a few changes that earn money in the backtest."""
