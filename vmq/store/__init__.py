"""The SQL database, which is a cluster's source of truth, and the store of its large files."""
