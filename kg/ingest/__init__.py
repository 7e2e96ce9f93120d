"""Recipes into the store: deciding what is new, parsing on every core, and writing in batches."""
