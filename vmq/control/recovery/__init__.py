"""Backups, and the way back from one to the truth on the hosts."""
