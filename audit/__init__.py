"""The held-out audit: metrics, intervals and the verdict."""
