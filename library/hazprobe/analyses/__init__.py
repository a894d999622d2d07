"""For each question, the steps from a request and its data objects, through the mathematics, to a result."""
