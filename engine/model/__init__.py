"""What a hotel, its table, a patch and a report are. Nothing here reads a file or simulates."""
