"""Training, evaluation and simulation of the voxel classifier."""
