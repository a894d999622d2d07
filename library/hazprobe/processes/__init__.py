"""What adapts each analysis to the queue, the command, the forms and the library's functions."""
