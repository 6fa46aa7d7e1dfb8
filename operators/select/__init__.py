"""Gives each series its role, and reads the chosen ones."""
