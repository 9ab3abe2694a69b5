title: BSD200
source: bsd200
terms: "Licence not verified. Do not redistribute."
