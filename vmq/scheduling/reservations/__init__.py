"""Jobs with a guaranteed start, and the preemption that clears hosts for them."""
