"""The findings on eruptions."""
