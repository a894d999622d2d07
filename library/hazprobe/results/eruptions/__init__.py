"""The results on eruptions."""
