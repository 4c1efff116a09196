# A public site behind TLS. docs/hosting.md says what to put in .env.

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    RPSTUDIO_URL: ${RPSTUDIO_URL:?Set it in .env}
    DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/postgres
    REDIS_URL: redis://redis:6379/0
  volumes: ["data:/data"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-web: &web
  <<: *site
  command: [rpstudio, web, --host, 0.0.0.0, --port, "8000"]
  ulimits: {nofile: 65536}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

services:
  migrate:
    <<: *site
    command: [rpstudio, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
  web-1: *web
  web-2: *web
  worker:
    <<: *site
    command: [rpstudio, worker]
  beat:
    <<: *site
    command: [rpstudio, beat]

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      RPSTUDIO_URL: ${RPSTUDIO_URL}
      RPSTUDIO_WEB: web-1:8000 web-2:8000
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 3s
      retries: 20
  redis:
    image: redis:7
    restart: unless-stopped
    # Everything that must last is in PostgreSQL.
    command: [redis-server, --save, ""]

volumes:
  certificates:
  data:
  database:
