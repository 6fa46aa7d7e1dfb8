"""SeSMiK-GE for researchers: the estimator, its training and its evaluation."""
