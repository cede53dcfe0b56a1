# Stands in for the official image of Rust. It has every crate already, and so needs no network.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
ARG CARGO_HOME
COPY rust /opt/rust
COPY registry ${CARGO_HOME}/registry
COPY target /src/target
ENV PATH=/opt/rust/bin:$PATH CARGO_HOME=${CARGO_HOME} CARGO_NET_OFFLINE=true
