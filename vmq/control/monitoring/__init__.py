"""What people and monitors are shown of the whole cluster. Nothing here writes."""
