# Prometheus, and Python for the adapter and the registry.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends prometheus python3 \
    && rm -rf /var/lib/apt/lists/*
