"""A kit in another system."""
