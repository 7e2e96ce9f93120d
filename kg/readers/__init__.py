"""Files, in any format, to recipes."""
