"""The SQL database, which is a cluster's source of truth, and the files kept beside it."""
