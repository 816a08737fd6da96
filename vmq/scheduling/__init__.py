"""Pure decisions: priority, quotas, host choice, the timeline and the policies."""
