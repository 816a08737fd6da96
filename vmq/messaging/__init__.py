"""What crosses the broker: message types, queue names, and vmq's use of Celery."""
