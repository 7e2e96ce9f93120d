"""Adapts a whole recipe: plans the swaps together, rewrites the lines and steps, and checks the result."""
