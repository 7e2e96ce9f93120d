"""The kitchen lexicon in `ontology/`: loading it, its hierarchies, its word lists and spelling."""
