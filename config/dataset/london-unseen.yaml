# The people with even numbers: their heads, at the size of UMIST's.
title: London part two
source: london
include: ["??[02468]_*"]
crop: [353, 220, 644, 784]
size: [92, 112]
terms: "Face Research Lab London Set, DeBruine and Jones, 2017, CC BY 4.0; cropped and reduced."
