"""The reports on hazard models."""
