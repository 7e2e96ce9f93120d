"""Learning to rank substitutes: counts of swaps, the company that foods keep, and a network that blends signals."""
