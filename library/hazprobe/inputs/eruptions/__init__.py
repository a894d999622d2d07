"""The requests on eruptions."""
