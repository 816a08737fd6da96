"""The readers of workload files."""
