"""A host's folders: VMs' files and the image cache."""
