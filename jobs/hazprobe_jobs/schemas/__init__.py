"""The pydantic models of requests and results."""
