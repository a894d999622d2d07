"""Tables of counts and catalogues of eruptions."""
