"""All that a person sees: the console, the command line and the exported reports."""
