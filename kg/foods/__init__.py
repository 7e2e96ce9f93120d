"""Foods: their names, their links to FoodOn, and what diets allow."""
