"""`serve`: the SPARQL endpoint, the JSON API, the IRIs and the web page."""
