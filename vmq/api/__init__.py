"""The HTTP API. A route unpacks a request, calls one use case, and presents the answer."""
