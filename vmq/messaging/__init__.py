"""What crosses the broker: message types, queue names and Celery's settings."""
