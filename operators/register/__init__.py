"""Aligns each map with the T2w."""
