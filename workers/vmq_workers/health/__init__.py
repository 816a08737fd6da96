"""Whether the host can run guests, and what it does for those that its storage has stalled."""
