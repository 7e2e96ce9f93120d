from kg.lexicon.kinds import alignment_triples as alignment_triples
