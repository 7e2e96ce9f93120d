"""Learning to rank substitutes: counts of swaps, co-occurrence vectors, and a network that blends signals."""
