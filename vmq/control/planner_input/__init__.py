"""Turns rows into the planner's `Snapshot`, and caches what has not changed."""
