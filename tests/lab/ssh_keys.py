"""Public keys whose private halves were thrown away."""

ADA_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKVGMfCQ8hRtqBv71b1JMqrD0sxA1MRniI8p0GS6pOxe ada"
BO_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAID6K9ohhsKpCoR+Y1VNOZASfYUzYEmwhgaesiFDi+LkR bo"
