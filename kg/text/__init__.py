"""Ingredient lines and steps, read as language."""
