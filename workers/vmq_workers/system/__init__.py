"""The real parts behind `ports.py`, other than libvirt."""
