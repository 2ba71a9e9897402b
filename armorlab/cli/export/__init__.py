"""A notebook as one HTML file that needs no network and no Python."""
