"""The steps of `ontological-test`: rows, their sites, their groups, and then the result."""
