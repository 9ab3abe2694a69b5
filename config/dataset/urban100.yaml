title: Urban100
source: urban100
terms: "Licence not verified. Do not redistribute."
