"""One module for each kind of operation.

Each has `begin`, which makes the operation with its first order, and `advance`, which takes a
host's outcome and either gives the next order or finishes. `outcomes` maps kinds to modules.
"""
