"""Text and Rich drawings that the console, the command line and the exports share."""
