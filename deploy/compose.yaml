# An explorer and two workers on PostgreSQL, with blobs in a shared volume:
#   export EXNAV_TOKEN=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build
name: exnav

x-exnav: &exnav
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    EXNAV_TOKEN: ${EXNAV_TOKEN:?set it to a secret of 16 or more characters}
    # The containers talk on a network of their own, and the port is published on loopback alone.
    EXNAV_ALLOW_PLAINTEXT: "true"
    EXNAV_DATABASE_URL: postgres://exnav:${POSTGRES_PASSWORD:?set it to a secret of letters and digits}@postgres/exnav
  volumes:
    - data:/var/lib/exnav/data
    - models:/var/lib/exnav/models
  depends_on:
    postgres: { condition: service_healthy }

services:
  explorer:
    <<: *exnav
    command: [serve, --worker-url, "worker:50051"]
    ports: ["127.0.0.1:50051:50051"]
  worker:
    <<: *exnav
    command: [worker]
    deploy: { replicas: 2 }
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: exnav
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["catalog:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, exnav]
      interval: 2s
      retries: 30

volumes: { catalog: {}, data: {}, models: {} }
