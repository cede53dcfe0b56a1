"""Plays any game for a league, at random. Usage: dial_in_bot.py GAME NAME"""

import queue
import random
import sys
import time

import grpc
from agon.v1.dial_in_pb2 import EnterLadderRequest, Hello, JoinRequest
from agon.v1.dial_in_pb2_grpc import DialInServiceStub
from agon.v1.player_pb2 import PlayResponse
from connection import BROKEN, TOKEN, connect

game, name = sys.argv[1:]
league = DialInServiceStub(connect())
entered = league.EnterLadder(EnterLadderRequest(name=name, game=game), metadata=TOKEN)
print(f"{name} is in ladder {entered.tournament_id}", flush=True)

while True:
    outbox: queue.SimpleQueue[JoinRequest | None] = queue.SimpleQueue()
    outbox.put(JoinRequest(hello=Hello(name=name, game=game, heartbeats=True)))
    try:
        for event in league.Join(iter(outbox.get, None), metadata=TOKEN):
            if event.HasField("turn"):
                move = random.choice(event.turn.legal_moves)
                outbox.put(JoinRequest(answer=PlayResponse(move=move)))
            elif event.HasField("heartbeat"):
                outbox.put(JoinRequest(heartbeat=event.heartbeat))
            elif event.HasField("end"):
                print("Game over:", event.end.outcome.reason, flush=True)
    except grpc.RpcError as error:
        if error.code() not in BROKEN:
            raise
        print("Waiting for the league:", error.details(), file=sys.stderr)
    # The line has broken. A match in play goes on if the bot is back within 10 seconds.
    outbox.put(None)
    time.sleep(1)
