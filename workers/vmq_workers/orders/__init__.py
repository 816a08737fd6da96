"""Takes orders, and runs each once and in its turn."""
