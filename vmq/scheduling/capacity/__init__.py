"""What is free on the hosts and in the quotas, now and over time."""
