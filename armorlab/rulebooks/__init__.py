"""One module or package for each system, each with a `SYSTEM`. They never import each other."""
