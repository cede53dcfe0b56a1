"""Speaks the game protocol for a Python class.

Each match is played in a fork, so that nothing which one leaves in a module reaches the next.
"""

from __future__ import annotations

import contextlib
import gc
import json
import opcode
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import agon_search

Json = Any

ANSWER_SECONDS = 10
LOAD_SECONDS = 60
LONG_SECONDS = 50
# Tells the gateway that stderr has the whole story.
FAILED = 70


class Hang(BaseException):
    """Interrupts a game that takes too long. No `except Exception` of the game's catches it."""


class Fault(Exception):
    """A mistake of the game's that no line of it is to blame for."""


class Rules:
    """A game as the host needs it. An adapter says here what the class cannot."""

    answer_seconds = ANSWER_SECONDS

    def __init__(self, game: Any) -> None:
        self.game = game

    def has(self, method: str) -> bool:
        return callable(getattr(self.game, method, None))

    def describe(self) -> dict[str, Json]:
        raise NotImplementedError

    def match(self, seats: int, options: dict[str, Json], seed: int) -> Match:
        rng = random.Random(seed)
        return Match(self, self.game(seats, options, rng), seats, rng)

    def copier(self, match: Match, rng: random.Random) -> Callable[[], Any]:
        """Gives copies of a match's game whose chance comes from `rng`."""
        return agon_search.copier(match.game, match.rng, rng)


class Match:
    def __init__(self, rules: Rules, game: Any, seats: int, rng: random.Random) -> None:
        self.rules, self.game, self.seats, self.rng = rules, game, seats, rng
        # The seats whose moves are not listed, each with its examples.
        self.unlisted: dict[int, list[Json]] = {}

    def position(self) -> dict[str, Json]:
        game, has = self.game, self.rules.has
        movers = agon_search.movers(game)
        if not movers:
            reason, scores = getattr(game, "reason", None), game.scores()
            if isinstance(scores, (dict, set, str)) or not hasattr(scores, "__iter__"):
                raise Fault(f"scores() must give a list in the order of the seats, not {scores!r}")
            ending = {
                "scores": [float(score) for score in scores],
                "reason": reason() if callable(reason) else reason,
                "metrics": game.metrics() if has("metrics") else {},
            }
            return {**ending, "reason": ending["reason"] and str(ending["reason"]) or None}
        turns = []
        self.unlisted.clear()
        for seat in movers:
            turn = {"seat": seat, "view": game.view(seat), "moves": game.moves(seat)}
            if turn["moves"] is None:
                turn["examples"] = list(game.examples(seat)) if has("examples") else []
                self.unlisted[seat] = turn["examples"]
            else:
                turn["moves"] = strings(turn["moves"], f"moves({seat})")
            for name in ("text", "text_start"):
                if has(name):
                    turn[name] = lines(getattr(game, name)(seat))
            turns.append(turn)
        return {"turns": turns, "key": repr(game.key())} if has("key") else {"turns": turns}

    def play(self, request: dict[str, Json]) -> dict[str, Json]:
        seat = request["seat"]
        try:
            self.game.play(seat, request["move"])
        except Exception as error:
            # A move that the game called legal is not at fault, though an earlier seat's may be.
            if seat not in self.unlisted or request["move"] in self.unlisted[seat]:
                raise
            if isinstance(error, ValueError):
                note = "" if is_meant(error) else explain(error)
                return {"illegal": str(error) or "the game refused it", "note": note}
            cause = f"the game could not play it ({type(error).__name__})"
            return {"illegal": cause, "note": explain(error)}
        return self.position() if request["last"] else {}

    def forfeit(self, request: dict[str, Json]) -> dict[str, Json]:
        self.game.forfeit(request["seat"])
        return self.position() if request["last"] else {}

    def view(self, request: dict[str, Json]) -> dict[str, Json]:
        seat = request["seat"]
        return {
            "view": self.game.view(seat),
            "svg": self.game.svg(seat) if self.rules.has("svg") else None,
        }

    def export(self, request: dict[str, Json]) -> dict[str, Json]:
        signal.alarm(LONG_SECONDS)
        return {"text": self.game.export(request["format"], request["players"], request["faults"])}

    def search(self, request: dict[str, Json]) -> dict[str, Json]:
        rng = random.Random(request["seed"])
        world = agon_search.World(self.rules, self.game, self.rules.copier(self, rng), rng)
        return agon_search.search(world, request, lambda: signal.alarm(self.rules.answer_seconds))

    def count(self, request: dict[str, Json]) -> dict[str, Json]:
        signal.alarm(LONG_SECONDS)
        try:
            return {"sequences": {"Ok": agon_search.count(self.game, request["depth"])}}
        except agon_search.Unlisted:
            cause = "this game's moves cannot be listed, so they cannot be counted"
        except Hang:
            cause = f"depth {request['depth']} is out of reach: it takes over {LONG_SECONDS} s"
        return {"sequences": {"Err": cause}}


def strings(values: Any, what: str) -> list[str]:
    values = list(values)
    for value in values:
        if not isinstance(value, str):
            raise Fault(f"{what} must give strings, and gave {value!r}")
    return list(values)


def lines(text: Any) -> list[str]:
    return text.splitlines() if isinstance(text, str) else [str(line) for line in text]


def plain(value: Any) -> Json:
    """NumPy's numbers and arrays are as good as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


encode = json.JSONEncoder(allow_nan=False, default=plain).encode


def line_of(answer: dict[str, Json]) -> bytes:
    try:
        return encode(answer).encode() + b"\n"
    except (TypeError, ValueError, RecursionError) as error:
        what = "a view" if "turns" in answer or "view" in answer else "what the game gave"
        raise Fault(f"{what} is not JSON: {error}") from None


def explain(error: BaseException) -> str:
    """The error with the last few of the game's own lines that led to it."""
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename[:1] != "<"]
    if isinstance(error, (Fault, Hang)):
        cause = [str(error)]
    else:
        cause = traceback.format_exception_only(type(error), error)
    head = ["Traceback (most recent call last):\n"] if frames else []
    text = "".join(head + traceback.format_list(frames[-3:]) + cause)
    return text.replace(os.getcwd() + "/", "").rstrip()


def is_meant(error: BaseException) -> bool:
    """Whether an error comes from a `raise`, and not from a call such as `int(move)`."""
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    operation: int = last.tb_frame.f_code.co_code[last.tb_lasti]
    return opcode.opname[operation] == "RAISE_VARARGS"


def place(error: BaseException) -> str:
    """The file and the line at which an error was raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    name = os.path.basename(frame.filename)
    return "refused by the game" if name[:1] == "<" else f"{name}, line {frame.lineno}"


def interrupt(*_: object) -> NoReturn:
    raise Hang("it was still running when its time was up")


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Ends the process at any error, with its cause last on stderr."""
    try:
        yield
    except BaseException as error:
        signal.alarm(0)
        print(explain(error), file=sys.stderr, flush=True)
        os._exit(FAILED)


def wait_for(child: int) -> None:
    """Waits for a fork, and ends as it did unless that was well."""
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status):
        print(f"it died of signal {os.WTERMSIG(status)}", file=sys.stderr, flush=True)
    if status:
        os._exit(FAILED)


class Server:
    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.answers = os.fdopen(os.dup(1), "wb")
        # Whatever the game prints is its log.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def send(self, answer: dict[str, Json]) -> None:
        line = line_of(answer)
        signal.alarm(0)
        self.answers.write(line)
        self.answers.flush()

    def serve_match(self, rules: Rules, request: dict[str, Json]) -> bytes:
        """Answers until the next match begins, and gives the line that begins it."""
        signal.alarm(rules.answer_seconds)
        if request["ask"] == "describe":
            self.send(rules.describe())
            return self.requests.readline()
        try:
            match = rules.match(request["seats"], request["options"], request["seed"])
        except ValueError as error:
            self.send({"illegal": f"{error} ({place(error)})"})
            return self.requests.readline()
        self.send({**match.position(), **getattr(match.game, "agon_times", {})})
        while True:
            line = self.requests.readline()
            request = json.loads(line or '{"ask": "start"}')
            if request["ask"] == "start":
                return line
            answer = getattr(match, request["ask"])
            # Whatever a search does to the game, the match itself is left as it was.
            is_apart = request["ask"] in ("search", "count")
            if is_apart:
                child = os.fork()
                if child:
                    wait_for(child)
                    continue
            signal.alarm(rules.answer_seconds)
            self.send(answer(request))
            if is_apart:
                os._exit(0)


def serve(load: Callable[[], Rules]) -> None:
    server = Server()
    signal.signal(signal.SIGALRM, interrupt)
    with reporting():
        signal.alarm(LOAD_SECONDS)
        rules = load()
        signal.alarm(0)
        gc.freeze()
        line = server.requests.readline()
        while line:
            reader, writer = os.pipe()
            child = os.fork()
            if not child:
                with os.fdopen(writer, "wb") as parent:
                    parent.write(server.serve_match(rules, json.loads(line)))
                os._exit(0)
            os.close(writer)
            with os.fdopen(reader, "rb") as pipe:
                line = pipe.readline()
            wait_for(child)
