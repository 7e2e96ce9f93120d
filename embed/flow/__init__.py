"""Models of flow graphs: EaT-PIM, the slot model, their baselines and their evaluation."""
