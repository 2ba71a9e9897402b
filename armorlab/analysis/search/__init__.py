"""Exact searches for the best kit."""
