"""MSC-Net as published, the methods that it is compared with, and the paper's tables. Needs the `train` extra."""
