"""What the API shows and the client returns. Fields are only ever added."""
