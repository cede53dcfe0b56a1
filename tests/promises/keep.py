"""Stores some of everything with one release of Agon, for the tests of every later one.

    python3 tests/promises/keep.py AGON FOLDER postgres://USER@HOST/EMPTY_DATABASE

FOLDER is named for the release, and begins with the last release's bot and tournament files.
This needs buf, pg_dump and a complete sandbox.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
# These two are in tests/e2e/promises.rs as well.
TOKEN = "the-secret-of-an-old-admin"
GATEWAY = [f"--bot={name}=lines:picker.py {it}" for it, name in enumerate("abcde", 1)]
UNFINISHED = [
    "connect4 --format swiss --rounds 4",
    "zener --format knockout --max-moves 8",
    "connect4 --format gauntlet --rounds 3 -o width=5 -o height=4",
]
CHECKS = [
    "list --json",
    "token list --json",
    "submissions --json",
    "settings --json",
    "games othello --json",
    "replay 1-3 --json",
    "analyze 1-3 --json",
    *(f"resume {it} --json" for it in range(1, 11)),
    *(f"export {it}" for it in range(1, 11)),
    "rate records.jsonl --json",
    "tournament zener.toml --db new.db --json",
    "tournament eleusis.toml --db new.db --json",
    "export 1 --db new.db",
    "export 2 --db new.db",
]


def agon(line: str, **environment: str) -> str:
    words = [binary, *shlex.split(line)]
    return subprocess.check_output(words, env=os.environ | environment, text=True)


@contextmanager
def serving(**environment: str) -> Iterator[dict[str, str]]:
    """A league, and the environment of its admin."""
    words = [binary, "serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--jobs=1", *GATEWAY]
    server = subprocess.Popen(
        words, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    )
    with server:
        try:
            yield {"AGON_SERVER": server.stdout.readline().split()[-1], "AGON_TOKEN": TOKEN}
        finally:
            server.terminate()


def fill(store: str) -> None:
    agon("tournament zener.toml", AGON_DB=store)
    agon("tournament eleusis.toml", AGON_DB=store)
    agon("sprt connect4 builtin:greedy builtin:random --rounds 3 --seed 3", AGON_DB=store)
    agon("disqualify 1 =second --reason 'It was copied'", AGON_DB=store)
    agon("rerun 1 'quitter=lines:picker.py 3'", AGON_DB=store)
    agon("analyze 1-3 --nodes 500", AGON_DB=store)
    Path("records.jsonl").write_text(agon("export 1", AGON_DB=store))
    with serving(AGON_DB=store, AGON_ADMIN_TOKEN=TOKEN) as admin:
        ada = admin | {"AGON_TOKEN": agon("token create ada", **admin).strip()}
        agon("tournament connect4 gateway:a --format ladder --rounds 2 --detach", **admin)
        agon("submit connect4 ada=lines:picker.py", **ada)
        agon("challenge 4 ada a", **ada)
        agon("finish 4", **admin)
        agon("settings --names 7", **admin)
        agon(f"games add {CHECKOUT / 'examples/games/othello.py'}", **admin)
        agon("tournament othello a=builtin:random b=builtin:random --seed 4 --rounds 1", **admin)
        bots = " ".join(f"gateway:{name}" for name in "abcde")
        for seed, terms in enumerate(UNFINISHED, 7):
            agon(f"tournament {terms} {bots} --seed {seed} --move-time 60s --detach", **admin)
            while json.loads(agon("standings --json", **admin))["games"] < 2:
                pass
            assert "is paused" in agon("pause", **admin)
    Path("params").write_text("stride, int, 3, 1, 9\n")
    agon("tune connect4 'lines:picker.py {stride}' --params params --rounds 4", AGON_DB=store)


def answers(store: str) -> Iterator[dict[str, Any]]:
    with serving(AGON_DB=store) as admin:
        for line in CHECKS:
            printed = agon(line, **admin).splitlines()
            yield {"command": line, "prints": [json.loads(it) for it in printed]}


binary, kept, postgres = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3]
contract = [CHECKOUT / "proto", "-o", kept / "contract.binpb"]
subprocess.run(["buf", "build", "--exclude-source-info", *contract], check=True)
for kind, store in ("sqlite", "agon.db"), ("postgres", postgres):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for file in [kept / "picker.py", *kept.glob("*.toml")]:
            shutil.copy(file, folder)
        fill(store)
        shutil.copy("records.jsonl", kept)
        if kind == "sqlite":
            with closing(sqlite3.connect(store)) as database:
                database.execute("VACUUM")
            shutil.copy(store, kept / "store.sqlite")
        else:
            dump = subprocess.check_output(["pg_dump", "--no-owner", store], text=True)
            # An older psql does not know these commands.
            (kept / "store.sql").write_text(re.sub(r"(?m)^\\(un)?restrict .*\n", "", dump))
        lines = [json.dumps(it, separators=(",", ":")) + "\n" for it in answers(store)]
        (kept / f"answers-{kind}.jsonl").write_text("".join(lines))
