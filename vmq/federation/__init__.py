"""Zones: other vmq clusters, to which this one hands jobs through their ordinary API.

The writers' lock is global, so no request to a zone is ever made inside a transaction.
"""
