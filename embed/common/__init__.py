"""What the model families share: array helpers, devices, intervals and progress."""
