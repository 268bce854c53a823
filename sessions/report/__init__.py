"""One model of a report, which the terminal, the console, HTML and the workbook all draw.

A report is a list of sections, and a section is a list of blocks: see `blocks.py`, `charts.py` and
`grids.py`. This package imports nothing else from `sessions`, so any part of that may build one.
"""
