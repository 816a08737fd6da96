"""Hosts that carry out plans on a virtual clock, for the simulator and for estimates."""
