"""Searching the stored recipes by their words, foods, techniques, times, nutrients and verdicts."""
