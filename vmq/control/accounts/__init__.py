"""Projects, users, tokens and usage."""
