"""From the flow model's vectors and counts of swaps to one score for each substitute."""
