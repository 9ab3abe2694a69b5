source: scikit-image
names: {astronaut: astronaut.png}
terms: "Stand-in images from scikit-image (CC0 or public domain)."
