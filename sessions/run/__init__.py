"""The repair loop: an editor's turns and restarts."""
