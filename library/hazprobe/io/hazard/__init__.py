"""Hazard models, station records and ground-motion fields."""
