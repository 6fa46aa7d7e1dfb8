"""Measures the gland and the lesions."""
