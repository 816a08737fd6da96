"""Public keys whose private halves were thrown away."""

import base64

ADA_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKVGMfCQ8hRtqBv71b1JMqrD0sxA1MRniI8p0GS6pOxe ada"
BO_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAID6K9ohhsKpCoR+Y1VNOZASfYUzYEmwhgaesiFDi+LkR bo"


def numbered_key(number):
    kind, data, _ = ADA_KEY.split()
    return f"{kind} {base64.b64encode(base64.b64decode(data)[:-1] + bytes([number])).decode()}"
