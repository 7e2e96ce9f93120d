"""Procedural Reasoning Networks on real recipes: reading questions, making features, and using the learned states."""
