"""PCI passthrough: the devices that a host has, and the guest that gets each."""
