"""The host's HTTP client and tunnels to the API, and the watching of guests' addresses."""
