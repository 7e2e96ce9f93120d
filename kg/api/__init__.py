"""The methods of `CookGraph`: one part for each feature."""
