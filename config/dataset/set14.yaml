title: Set14
source: set14
terms: "Licence not verified. Do not redistribute."
