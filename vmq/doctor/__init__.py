"""`vmq doctor`. Each check yields findings and changes nothing, whatever is broken."""
