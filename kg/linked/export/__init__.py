"""Exports for other tools. Each format has one writer, and `formats` lists them."""

from kg.linked.export.selection import Selection as Selection
