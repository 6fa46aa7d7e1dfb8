"""Makes the parameter maps."""
