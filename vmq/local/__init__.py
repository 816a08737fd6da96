"""`vmq up`: a whole cluster on one machine."""
