title: T91
source: t91
terms: "Licence not verified. Do not redistribute."
