"""The interfaces: the console, the command line, and a trial's seats in a browser."""
