"""Reads every text of a recipe into spans: `names` finds the words, and `senses` says what they are to the dish."""
