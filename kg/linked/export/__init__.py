"""Exports for other tools. Each format has one writer, and `formats` lists them."""
