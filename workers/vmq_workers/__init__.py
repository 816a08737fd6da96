"""All that runs on a hypervisor: chain steps, libvirt, the image cache, the address watcher."""
