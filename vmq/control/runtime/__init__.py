"""The control plane as processes: Celery's tasks, beat, periodic work and the broker."""
