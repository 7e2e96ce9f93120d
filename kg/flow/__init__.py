"""Flow graphs: building, checking and drawing them."""
