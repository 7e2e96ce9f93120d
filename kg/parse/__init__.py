"""Turns a `Recipe` into a `Flow`."""
