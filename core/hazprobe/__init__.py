"""The mathematics of hazprobe: arrays in, arrays out."""
