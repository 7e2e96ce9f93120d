"""The values that every layer shares: recipes, flows, foods and errors, with file and progress helpers."""
