"""The simulator: demand, the benchmark rules, and the kernels that play episodes."""
