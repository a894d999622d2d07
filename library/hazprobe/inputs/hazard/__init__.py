"""The requests on hazard models."""
