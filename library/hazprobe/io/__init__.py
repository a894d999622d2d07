"""From files, data frames and typed rows to data objects."""
