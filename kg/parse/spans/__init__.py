"""Reads every text of a recipe into spans: `names` finds the words, and `accounts` the nodes that account for them."""

from kg.parse.spans.reader import with_spans

__all__ = ["with_spans"]
