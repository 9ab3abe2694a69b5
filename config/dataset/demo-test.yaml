source: scikit-image
names: {camera: camera.png, chelsea: chelsea.png, coffee: coffee.png}
terms: "Stand-in images from scikit-image (CC0 or public domain)."
