"""Data sets, their splits, and scores for a model or anyone's masks. Needs no torch."""
