FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package moorline

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data moorline
COPY --from=build /source/target/release/moorline /usr/local/bin/
USER moorline
ENV MOORLINE_HOME=/data/moorline HF_HOME=/data/models
VOLUME /data
EXPOSE 7700
HEALTHCHECK CMD curl --fail --silent http://127.0.0.1:7700/readyz || exit 1
ENTRYPOINT ["moorline"]
CMD ["serve", "--http", "0.0.0.0:7700"]
