"""Each result in words: a list of sentences, of which the first is the headline."""
