"""From a user's files to the request models."""
