"""Files that leave the program: rate grids, JSON, rows for researchers, the HTML report."""
