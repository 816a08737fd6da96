"""What vmq puts inside a guest: the cloud-init seed, the host name and the command's script."""
