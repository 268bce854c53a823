"""Why an audit came out as it did. Nothing here may run before the lock."""
