# A bot in an image of its own, which may hold anything. From the root of the checkout:
#   docker build -f deploy/kubernetes/bot/Dockerfile -t agon-example-bot:0.2.0 examples/bots/connect4
ARG AGON_IMAGE=agon:0.2.0
ARG BASE_IMAGE=python:3-slim-bookworm

FROM ${AGON_IMAGE} AS agon

FROM ${BASE_IMAGE}
COPY --from=agon /usr/local/bin/agon /usr/bin/
COPY blocker.py /bot/
USER 10001:10001
# The pod confines the bot, and its only secret is its own token.
ENTRYPOINT ["/usr/bin/agon", "connect", "--sandbox=off", "connect4", "blocker=/bot/blocker.py"]
