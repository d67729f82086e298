"""The benchmark suite: its tables, their stored results, and `evaluate_suite`."""
