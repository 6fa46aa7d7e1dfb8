"""Trains the gland network. It needs the `train` extra."""
