"""The questions on hazard models."""
