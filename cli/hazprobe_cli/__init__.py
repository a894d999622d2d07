"""The hazprobe command, its launcher and the HTTP client."""
