"""The words that must go with a log score."""

NATS = "In nats, a lead of 0.7 means that what happened was given twice the chance, and 2.3 ten times."
