"""Reaches an Agon server as the `agon` command does: by AGON_SERVER, AGON_TLS_CA and AGON_TOKEN."""

import os
from pathlib import Path

import grpc


def connect() -> grpc.Channel:
    scheme, _, address = os.environ.get("AGON_SERVER", "127.0.0.1:7460").rpartition("://")
    if scheme != "grpcs":
        return grpc.insecure_channel(address)
    authority = os.environ.get("AGON_TLS_CA")
    tls = grpc.ssl_channel_credentials(Path(authority).read_bytes() if authority else None)
    return grpc.secure_channel(address, tls)


def secret() -> str:
    file = os.environ.get("AGON_TOKEN_FILE")
    return Path(file).read_text().strip() if file else os.environ.get("AGON_TOKEN", "")


# Pass this as the metadata of every call.
TOKEN = (("authorization", "Bearer " + secret()),)
# What a stream may end with when the server restarts, or a proxy cuts it. Calling again mends these.
BROKEN = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
}
