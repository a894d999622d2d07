# Where docker-compose.yml publishes the API: an entry for each value of HAZPROBE_HOST.
# Compose takes only numeric addresses, and has no other way to turn a name into one.
# To publish on one other address of the machine, add an entry for it.
services:
  localhost: &loopback
    ports: ["127.0.0.1:${HAZPROBE_PORT:-8000}:8000"]
  127.0.0.1: *loopback
  0.0.0.0:
    ports: ["0.0.0.0:${HAZPROBE_PORT:-8000}:8000"]
