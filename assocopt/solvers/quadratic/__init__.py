"""Branch-and-bound for pair costs: Choi and Savarese's, and a fast one. See docs/algorithms.md."""
