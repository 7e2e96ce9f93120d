"""The store as linked data: queries and their answers, exports, and RDF that comes in."""
