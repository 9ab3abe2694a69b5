title: UMIST part one
source: umist
include: ["1[a-j]/*"]
terms: "UMIST faces (Graham and Allinson, 1998). No image may be published, except subject 1a with written permission."
