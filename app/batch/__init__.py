"""Runs one study in this process, or many in a pool of processes or on a cluster."""
