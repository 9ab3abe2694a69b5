# Subjects 1 to 20.
title: ORL part one
source: orl
include: ["s?/*", "s1?/*", "s20/*"]
terms: "ORL faces. Credit: Olivetti Research Laboratory."
