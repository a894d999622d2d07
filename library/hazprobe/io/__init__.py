"""The readers that turn files, data frames and typed rows into data objects."""
