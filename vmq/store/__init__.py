"""The SQL database, which is the only truth about a cluster."""
