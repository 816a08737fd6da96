"""Read-only views of the whole cluster, for people and for monitoring systems."""
