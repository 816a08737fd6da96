"""Projects, users, their tokens, keys and limits, and usage."""
