"""Exact odds of a fight."""
