"""Reads every text of a recipe into spans: `names` finds the words, and `senses` says what they are to the dish."""

from kg.parse.spans.reader import with_spans

__all__ = ["with_spans"]
