"""The hypervisor, as libvirt provides it."""
