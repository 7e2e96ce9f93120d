"""What the flow models' vectors give: similar recipes, nearest foods and actions, maps, and the vectors as files."""
