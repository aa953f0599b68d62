"""One module for each output format. Each is a function of the Run alone."""
