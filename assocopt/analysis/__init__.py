"""Answers beyond the single optimum, and comparisons of solvers."""
