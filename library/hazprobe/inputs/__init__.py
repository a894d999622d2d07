"""The requests: what may be asked, field by field."""
