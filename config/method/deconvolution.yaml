{}  # no parameters
