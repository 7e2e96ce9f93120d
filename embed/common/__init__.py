"""What the model families share: array helpers, devices, intervals, progress and atomic saves."""
