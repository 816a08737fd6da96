"""The planner on a virtual clock, fed from a workload file."""
