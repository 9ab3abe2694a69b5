# Face-sized tiles; each image stands in for one subject.
source: scikit-image
names: {astronaut: astronaut.png, brick: brick.png, coffee: coffee.png}
tiles: [112, 92, 4]
terms: "Stand-in images from scikit-image (CC0 or public domain)."
