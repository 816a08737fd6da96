"""What vmq is measured against."""
