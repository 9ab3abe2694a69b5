title: Set5
source: set5
terms: "Licence not verified. Do not redistribute."
