"""From a result to figures, HTML and CSV."""
