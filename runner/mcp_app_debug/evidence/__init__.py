"""Plain data about what the server said and what the browser saw."""
