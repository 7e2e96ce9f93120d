"""The learning code: arrays in, arrays out. It imports nothing from `kg`."""
