"""Creates a round robin of built-in bots, and follows it. Usage: tournament.py GAME ROUNDS BOT..."""

import sys
import time
from collections.abc import Iterator

import grpc
from agon.v1.league_pb2 import CreateTournamentRequest, GetStandingsRequest, WatchTournamentRequest
from agon.v1.league_pb2_grpc import LeagueServiceStub
from agon.v1.record_pb2 import Player, Record
from agon.v1.tournament_pb2 import TOURNAMENT_STATE_PAUSED, Entrant, TournamentSpec
from connection import BROKEN, TOKEN, connect

league = LeagueServiceStub(connect())


def results(tournament_id: str) -> Iterator[Record]:
    """Every result, once. After a broken connection, the cursor says where to go on."""
    request = WatchTournamentRequest(tournament_id=tournament_id, cursor=0)
    while True:
        try:
            for news in league.WatchTournament(request, metadata=TOKEN):
                yield from news.records
                request.cursor = news.cursor
            # The stream also ends on a pause, as when a match cannot be played.
            if news.progress.state == TOURNAMENT_STATE_PAUSED:
                sys.exit(f"Tournament {tournament_id} is paused. {news.progress.failure}")
            return
        except grpc.RpcError as error:
            if error.code() not in BROKEN:
                raise
            print("Waiting for the league:", error.details(), file=sys.stderr)
            time.sleep(1)


game, rounds, *bots = sys.argv[1:]
creation = CreateTournamentRequest(
    spec=TournamentSpec(game=game, rounds=int(rounds)),
    entrants=[Entrant(player=Player(name=bot, builtin=bot)) for bot in bots],
)
tournament = league.CreateTournament(creation, metadata=TOKEN).tournament
for record in results(tournament.id):
    scores = (f"{name} {seat.score:g}" for name, seat in zip(record.players, record.outcome.seats))
    print(f"Game {record.id}:", ", ".join(scores), flush=True)

ranking = league.GetStandings(GetStandingsRequest(tournament_id=tournament.id), metadata=TOKEN)
for row in ranking.standings:
    print(f"{row.rank}. {row.name}: {row.points:g} of {row.games}")
