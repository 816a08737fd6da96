"""Which hosts may run a job, which of them are best, and why none can take it now."""
