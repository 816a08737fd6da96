"""What jobs name: images, networks, datasets, caches, folders and templates."""
