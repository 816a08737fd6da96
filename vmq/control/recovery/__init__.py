"""Backups, and bringing a restored database in line with what the hosts have."""
