"""Networks, losses and the one trainer. Needs the `train` extra."""
