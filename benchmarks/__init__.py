"""Time and memory of every way in, beside the peers. Run `python -m benchmarks` in the repository's root."""
