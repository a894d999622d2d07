"""The questions on eruptions."""
