# The server, the command line and the cluster in one image. It has no MongoDB: see compose.yaml.
FROM node:20-bookworm-slim AS webapp
WORKDIR /source/webapp
COPY webapp/package.json webapp/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY schema.graphql ../
COPY webapp ./
RUN npm run build

FROM rust:1.95-bookworm AS binary
WORKDIR /source
COPY . .
COPY --from=webapp /source/webapp/dist webapp/dist
RUN cargo build --locked --release --package converge --features cluster

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 converge \
    && install --directory --owner converge --mode 700 /data /shared
COPY --from=binary /source/target/release/converge /usr/local/bin/
USER converge
ENV CONVERGE_DATA=/data
EXPOSE 8080
ENTRYPOINT ["converge"]
CMD ["serve", "--bind", "0.0.0.0"]
