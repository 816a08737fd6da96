"""Closing a project: everything of it goes, but for the record of what it used."""
