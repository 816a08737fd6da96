"""The control plane as processes: Celery tasks, beat, periodic tasks, group commit, the broker."""
