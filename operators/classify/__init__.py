"""The Bayesian voxel classifier of Jin et al."""
