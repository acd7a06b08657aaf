# Three replicas behind nginx, on PostgreSQL with pgvector. See docs/operations.md.
services:
  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: moorline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    # Building a collection's graph in parallel needs shared memory.
    shm_size: 2gb
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username moorline
      interval: 5s
    restart: unless-stopped

  moorline:
    build: ..
    environment:
      MOORLINE_STORE_URL: postgres://moorline@postgres/moorline
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - models:/data
    depends_on:
      postgres:
        condition: service_healthy
    deploy:
      replicas: 3
    restart: unless-stopped

  nginx:
    image: nginx:stable
    ports:
      - 127.0.0.1:7700:80
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      - moorline
    restart: unless-stopped

volumes:
  database:
  models:
