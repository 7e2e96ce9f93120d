"""The numbers of a text: one grammar that reads them into spans, and one way to write them for a cook."""
