"""The control plane, its transactions, and the effects that follow a commit."""
