"""Runs commands, waits for events, and compares a tournament with an undisturbed one."""

import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

CHECKOUT = Path(__file__).resolve().parents[2]
STARTED = time.monotonic()

T = TypeVar("T")
Json = dict[str, Any]


class Failure(Exception):
    """A command or a check has failed."""


def conclude(test: Callable[[], None]) -> None:
    """Runs a test, which cleans up after itself even if it is told to stop."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        test()
    except Failure as failure:
        sys.exit(f"FAILED: {failure}")
    print("1 passed, 0 failed")


def say(text: str) -> None:
    print(f"{time.monotonic() - STARTED:5.0f} s  {text}", flush=True)


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def run(*words: str | Path, stdin: str = "", timeout: float = 900) -> str:
    """What a command prints, if it succeeds."""
    done = subprocess.run(
        words, input=stdin, text=True, capture_output=True, timeout=timeout, check=False
    )
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, words))}\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout.strip()


def wait(what: str, look: Callable[[], T | None], patience: float = 300, every: float = 1) -> T:
    """Looks until something is found. A look that fails has found nothing."""
    deadline, trouble = time.monotonic() + patience, ""
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except Failure as failure:
            trouble = f": {failure}"
        time.sleep(every)
    raise Failure(f"waited {patience} s for {what}{trouble}")


def play_alone(image: str, folder: Path, jobs: int) -> tuple[Json, str]:
    """The standings and records of a folder's tournament.toml, played by one process on SQLite."""
    script = f"agon tournament /files/tournament.toml --jobs {jobs} --json && agon export"
    container = ["--rm", "--network=none", "--tmpfs=/tmp", "--entrypoint=sh"]
    container.append(f"--volume={folder}:/files:ro")
    printed = run("docker", "run", *container, image, "-c", script, timeout=7200)
    standings, end = json.JSONDecoder().raw_decode(printed)
    return standings, printed[end:].strip()


def renumber(records: str, tournament: str) -> str:
    """A tournament's records, numbered as if it were a store's first."""
    return re.sub(rf'("(?:id|tournament)": ?"){tournament}\b', r"\g<1>1", records)


def compare(standings: Json, records: str, alone: tuple[Json, str]) -> None:
    """Checks that each match is there once, has no forfeit, and is what it was when undisturbed."""
    games, wanted = ([json.loads(it) for it in text.splitlines()] for text in (records, alone[1]))
    expect(len(games) == len(wanted) > 0, f"{len(games)} records, and not {len(wanted)}")
    for game, undisturbed in zip(games, wanted, strict=True):
        expect(not game["forfeits"], f"a bot was charged a forfeit: {game}")
        expect(game == undisturbed, f"{game}\ndiffers from the undisturbed\n{undisturbed}")
    expect(standings["games"] == len(games), f"the standings count {standings['games']} games")
    expect(standings["standings"] == alone[0]["standings"], f"the standings differ: {standings}")
    different = len({tuple(game["moves"]) for game in games})
    say(f"as if undisturbed: the standings, and {len(games)} records ({different} distinct games)")
