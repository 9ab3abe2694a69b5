title: B100
source: b100
terms: "Licence not verified. Do not redistribute."
