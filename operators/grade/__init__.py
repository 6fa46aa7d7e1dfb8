"""A second opinion on each lesion, by Tiwari et al.'s SeSMiK-GE."""
