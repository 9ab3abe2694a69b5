# Face-sized tiles; each image stands in for one subject.
source: scikit-image
names: {camera: camera.png, chelsea: chelsea.png, text: text.png}
tiles: [112, 92, 3]
terms: "Stand-in images from scikit-image (CC0 or public domain)."
