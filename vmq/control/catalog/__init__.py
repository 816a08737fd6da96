"""Images and networks."""
