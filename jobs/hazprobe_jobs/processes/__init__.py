"""One module a process: from a request, through the core, to a result."""
