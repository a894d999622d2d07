"""The reports on eruptions."""
