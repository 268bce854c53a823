"""The revenue goal: all that a session does with the backtest."""
