"""Looks after the store: uploads that go straight to it, and its clean-up, checks and move."""
