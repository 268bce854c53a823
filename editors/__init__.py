"""Editors: proposers of patches, which see only the view."""
