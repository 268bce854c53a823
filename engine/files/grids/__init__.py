"""Rate grids as hoteliers lay them out: sheets, then blocks, then bands and prices."""
