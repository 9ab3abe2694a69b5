# Subjects 21 to 40.
title: ORL part two
source: orl
include: ["s2[1-9]/*", "s3?/*", "s40/*"]
terms: "ORL faces. Credit: Olivetti Research Laboratory."
