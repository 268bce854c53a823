"""The repair loop, its journal, replay, comparisons and studies."""
