"""Hosts: what they report, and what admins do with them."""
