"""The few bytes of machine code that vmq ships are kept as listings, which a person can check."""


def assemble(listing: str) -> bytes:
    """A line has the offset, the bytes and, after `|`, the instruction."""
    lines = listing.strip().splitlines()
    return b"".join(bytes.fromhex(line.partition("|")[0])[1:] for line in lines)
