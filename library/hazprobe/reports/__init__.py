"""The kit that every report is made of, and a report for each result."""
