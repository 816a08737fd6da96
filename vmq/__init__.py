"""vmq, a batch scheduler for virtual machines."""

__version__ = "0.1.0"
