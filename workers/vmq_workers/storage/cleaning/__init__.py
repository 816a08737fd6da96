"""Removes a VM's identity from a copy of its disk, without mounting it."""
