# The paper's Mum and Flower are in no public source.
title: Zhang et al.'s images
source: dualdic
names:
  Foliage: HR-067.tif
  Monarch: monarch512.tif
  Peppers: peppers.tif
  Window: kodim07.png
  Sailboat: kodim10.png
  Splash: 4.2.01.tiff
  Lena: Lena.tif
terms: "Research images, some under copyright. Do not redistribute."
