"""Runs the steps of orders, one at a time for each VM, and carries their chains on."""
