"""What people ask about jobs, and of them."""
