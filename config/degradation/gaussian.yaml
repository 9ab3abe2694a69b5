# The dual-dictionary paper's, which is the default of every key.
