"""The steps of each question, from a request and its data objects, through the mathematics, to a result."""
