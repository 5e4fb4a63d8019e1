"""Min-cost flow for tracking, solved as a sparse assignment. See docs/algorithms.md."""
