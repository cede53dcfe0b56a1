"""Values a position, and prints each better answer. Usage: solve.py GAME [MOVE...]"""

import sys
import time

import grpc
from agon.v1.game_pb2 import Opening
from agon.v1.solver_pb2 import SolveRequest
from agon.v1.solver_pb2_grpc import SolverServiceStub
from connection import BROKEN, TOKEN, connect
from google.protobuf.duration_pb2 import Duration

game, *moves = sys.argv[1:]
request = SolveRequest(game=game, opening=Opening(moves=moves), time=Duration(seconds=30))
solver = SolverServiceStub(connect())
for tries_left in reversed(range(5)):
    try:
        for answer in solver.Solve(request, metadata=TOKEN):
            value = answer.value
            if value.line:
                print(f"{'proven' if value.proven else 'estimated'} {value.score:g}:", *value.line)
        break
    except grpc.RpcError as error:
        if error.code() not in BROKEN or not tries_left:
            raise
        print("Asking again:", error.details(), file=sys.stderr)
        time.sleep(1)
