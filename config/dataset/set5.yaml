source: set5
terms: "Licence not verified. Do not redistribute."
