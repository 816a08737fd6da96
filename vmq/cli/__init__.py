"""The click commands and their output."""
