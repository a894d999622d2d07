"""The results on hazard models."""
