"""A store with its folder and its knowledge: opening, refreshing, writing, finding recipes and worker processes."""
