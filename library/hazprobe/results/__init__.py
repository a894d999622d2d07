"""The result models, and their tables."""
