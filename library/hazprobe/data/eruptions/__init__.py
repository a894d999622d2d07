"""`Catalogue` and `Counts`, and the intake of eruptions."""
