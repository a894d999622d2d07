"""The findings on hazard models."""
