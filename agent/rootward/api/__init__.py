"""One-off analyses of past data, as Python programs and the command line call them."""
