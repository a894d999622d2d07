# Put HAZPROBE_API_KEYS and HAZPROBE_REDIS_PASSWORD in .env, then: docker compose up --build --scale worker=2
name: hazprobe

x-logging: &logging
  driver: json-file
  options: {max-size: 10m, max-file: "5"}

x-settings: &settings
  HAZPROBE_REDIS_URL: "${HAZPROBE_REDIS_URL:-redis://redis}"
  HAZPROBE_REDIS_PASSWORD: &password "${HAZPROBE_REDIS_PASSWORD:?choose a password for Redis, and set it in .env}"
  HAZPROBE_FILES_URL: "${HAZPROBE_FILES_URL:-file:///files}"
  HAZPROBE_SHUTDOWN_SECONDS: "${HAZPROBE_SHUTDOWN_SECONDS:-5}"

x-hazprobe: &hazprobe
  build: .
  init: true
  restart: unless-stopped
  # The two times add up.
  stop_grace_period: "10s${HAZPROBE_SHUTDOWN_SECONDS:-5}s"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  env_file:
    - path: .env
      required: false
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *hazprobe
    extends: {file: compose-ports.yml, service: "${HAZPROBE_HOST:-localhost}"}
    command: [api]
    mem_limit: "${HAZPROBE_API_MEMORY_LIMIT:-4GiB}"
    environment:
      <<: *settings
      HAZPROBE_API_KEYS: "${HAZPROBE_API_KEYS:?set it to owner:key, here or in .env}"
      HAZPROBE_OPERATOR_KEY: "${HAZPROBE_OPERATOR_KEY:-}"
      HAZPROBE_HOST: 0.0.0.0
      HAZPROBE_PORT: 8000
      HAZPROBE_DATA_DIR: /data
    volumes:
      - files:/files
      # Only so that the API sees how full Redis's disk is.
      - jobs:/data:ro
    networks: [default, store]
    healthcheck:
      test: [CMD, hazprobe, api, --check]
      interval: 10s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *hazprobe
    command: [worker]
    mem_limit: "${HAZPROBE_WORKER_MEMORY_LIMIT:-8GiB}"
    environment:
      <<: *settings
      HAZPROBE_API_KEYS: ""
      HAZPROBE_OPERATOR_KEY: ""
      HAZPROBE_WORKERS: "${HAZPROBE_WORKERS:-}"
    volumes:
      - files:/files
    # Workers have a route out only if their Redis is elsewhere.
    networks: ["store${HAZPROBE_REDIS_URL:+-elsewhere}"]
    healthcheck:
      test: [CMD, hazprobe, worker, --check]
      interval: 30s
      timeout: 10s
      start_period: 30s

  redis:
    image: redis:8
    restart: unless-stopped
    mem_limit: &limit "${HAZPROBE_REDIS_MEMORY_LIMIT:-5GiB}"
    logging: *logging
    environment:
      SIZE: "${HAZPROBE_REDIS_MAX_MEMORY:-2GiB}"
      LIMIT: *limit
      REDISCLI_AUTH: *password
    # Redis cannot read a size such as 4GiB, so it gets the number of bytes. It can take twice that while it
    # rewrites its log. The password comes as escaped bytes on its input, where `ps` does not show it.
    command:
      - sh
      - -ec
      - |
        bytes=$$(echo "$$SIZE" | tr -d ' bB' | tr kmgtI KMGTi | numfmt --from=auto)
        if [ $$((2 * bytes)) -gt "$$(echo "$$LIMIT" | tr -d ' bBiI' | tr kmgt KMGT | numfmt --from=iec)" ]; then
          echo "Set HAZPROBE_REDIS_MEMORY_LIMIT to twice HAZPROBE_REDIS_MAX_MEMORY, or more." >&2
          exit 1
        fi
        escaped=$$(printf %s "$$REDISCLI_AUTH" | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')
        exec docker-entrypoint.sh redis-server - --appendonly yes --appendfsync always \
          --aof-use-rdb-preamble no --save '' --maxmemory "$$bytes" --maxmemory-policy noeviction <<END
        requirepass "$$escaped"
        END
    volumes:
      - jobs:/data
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      start_period: 2m

networks:
  store:
    internal: true
  store-elsewhere:
    internal: false

volumes:
  files:
  jobs:
