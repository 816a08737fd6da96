"""Which hosts may run a job, and which of them are best."""
