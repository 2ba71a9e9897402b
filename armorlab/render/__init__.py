"""HTML, cards and the body figure."""
