"""Cohorts, training, evaluation, simulation and the synthetic study."""
