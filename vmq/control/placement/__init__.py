"""The planner on the live cluster: its snapshot, its pass, and its answers."""
