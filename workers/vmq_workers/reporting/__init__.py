"""What a host tells the control plane: outcomes, changes, heartbeats and guests' output."""
