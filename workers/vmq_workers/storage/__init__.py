"""What a host keeps on disk: the ledger, the image cache and VMs' files."""
