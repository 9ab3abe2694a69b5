"""Learning algorithms that take arrays and return arrays, and know nothing of images."""
