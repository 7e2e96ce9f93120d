"""What can be read off a finished flow: validity, routes, states, jobs and times."""
