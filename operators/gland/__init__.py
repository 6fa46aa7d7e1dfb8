"""Outlines the gland."""
