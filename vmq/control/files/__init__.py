"""Looks after the store: uploads that go straight to it, sweeping, checking and moving it."""
