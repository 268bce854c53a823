"""The simulator, which plays a pricing policy over many randomly drawn nights.

An *episode* is the selling of one night, day by day. A *level* is a position on the ladder of
prices. The level after the last one, whose number is `axes.levels`, means that a hotel is sold out.

Start at `simulator.py`. It plays either of two models of a hotel, `two_hotels.py` and
`fixed_rival.py`, through the interface in `hotel_model.py`. A search scores its tables with
`evaluator.py`. The compiled loops are in `kernels.py`, `moves.py` and `recursions.py`.
"""
