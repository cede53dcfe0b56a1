"""Makes a class of one of the environments of `kaggle_environments`."""

from __future__ import annotations

import contextlib
import difflib
import functools
import io
import json
import os
import random
import sys
import uuid
from collections.abc import Iterator
from typing import Any

from agon_host import LONG_SECONDS, Fault, Json, Match, Rules

INSTALL = "python3 -m pip install --no-deps kaggle-environments && python3 -m pip install jsonschema requests numpy"
SEEDS = ("seed", "randomSeed")
# Kaggle calls any other fault an ERROR.
STATUSES = {"illegal-move": "INVALID", "bad-output": "INVALID", "timeout": "TIMEOUT"}


class Game:
    def __init__(self, rules: KaggleRules, seats: int, options: dict[str, Json], seed: int) -> None:
        self.rules = rules
        seeds = {name: seed % 2**31 for name in SEEDS if name in rules.specification.configuration}
        given = {name: value for name, value in options.items() if value != rules.defaults[name]}
        try:
            self.env = rules.environment({**seeds, **given})
            # The environments that have no seed of their own draw on these.
            random.seed(seed)
            if "numpy" in sys.modules:
                sys.modules["numpy"].random.seed(seed % 2**32)
            self.env.reset(seats)
        except rules.package.errors.InvalidArgument as error:
            raise ValueError(str(error).split("\n")[0]) from None
        self.actions: dict[int, Any] = {}
        overage = self.env.state[0].observation.get("remainingOverageTime", 0)
        self.agon_times = {
            "move_seconds": max(self.env.configuration.actTimeout, 0.001),
            "overage_seconds": overage,
        }

    def turn(self) -> list[int] | None:
        return [seat for seat, it in enumerate(self.env.state) if it.status == "ACTIVE"] or None

    def view(self, seat: int | None) -> dict[str, Json]:
        if seat is None:
            # A spectator of a match in play is an admin, and of any other may know all.
            return {"step": len(self.env.steps) - 1, "drawing": self.env.render(mode="ansi") or ""}
        own, first = self.env.state[seat].observation, self.env.state[0].observation
        observation = seen(own, first, self.rules.specification.observation)
        return {"observation": observation, "configuration": self.env.configuration}

    def moves(self, seat: int) -> None:
        return None

    def examples(self, seat: int) -> list[Json]:
        action, configuration = self.rules.specification.action, self.env.configuration
        if self.rules.name == "connectx":
            top = self.env.state[0].observation.board[: configuration.columns]
            return [column for column, cell in enumerate(top) if not cell]
        if self.rules.name == "rps":
            return list(range(configuration.signs))
        empty: Json = {"object": {}, "array": []}.get(str(action.get("type")))
        return list(
            action.get("enum")
            or [action.get("default") or (action.get("default", 0) if empty is None else empty)]
        )

    def play(self, seat: int, move: Json) -> None:
        error, _ = self.rules.package.core.process_schema(self.rules.action, move)
        if error:
            raise ValueError(error.split("\n")[0])
        is_alone = self.turn() == [seat]
        self.act(seat, move)
        if is_alone and self.env.state[seat].status == "INVALID":
            raise ValueError("the environment found it invalid")

    def forfeit(self, seat: int) -> None:
        self.act(seat, RuntimeError("forfeit"))

    def act(self, seat: int, action: Any) -> None:
        self.actions[seat] = action
        if len(self.actions) == len(self.turn() or ()):
            actions = [self.actions.pop(it, None) for it in range(len(self.env.state))]
            with contextlib.redirect_stdout(io.StringIO()):
                self.env.step(actions)

    def scores(self) -> list[float]:
        """An agent that failed has no reward, and is placed below all that have."""
        rewards = [it.reward for it in self.env.state]
        lowest = min([it for it in rewards if it is not None], default=0)
        return [lowest - 1 if it is None else it for it in rewards]

    def export(self, format: str, players: list[str], faults: list[str | None]) -> str:
        # A match is replayed from its moves, which do not say why a seat forfeited.
        for step in self.env.steps:
            for agent, fault in zip(step, faults):
                if agent.status == "ERROR":
                    agent.status = STATUSES.get(fault or "", "ERROR")
        self.env.info["TeamNames"] = players
        if format == "episode":
            return json.dumps(self.env.toJSON())
        # The page has the episode in a script, which a name or an action must not close.
        core = sys.modules["kaggle_environments.utils"]
        dumps = json.dumps
        core.json.dumps = lambda *values, **named: dumps(*values, **named).replace("<", "\\u003c")
        try:
            return str(
                self.env.render(mode="html", debug=False, playing=False, controls=True, step=0)
            )
        finally:
            core.json.dumps = dumps


def seen(own: Any, first: Any, schema: Any) -> Any:
    """An agent's observation: its own, with what the first agent's shares, and nothing hidden."""
    own = dict(own)
    for name, entry in schema.items():
        if entry.get("hidden"):
            own.pop(name, None)
        elif entry.get("shared"):
            own[name] = first[name]
        elif isinstance(entry.get("properties"), dict) and name in own:
            own[name] = seen(own[name], first[name], entry["properties"])
    return own


class KaggleRules(Rules):
    answer_seconds = LONG_SECONDS

    def __init__(self, package: Any, name: str) -> None:
        super().__init__(Game)
        self.package, self.name = package, name
        try:
            env = self.usual = package.make(name, debug=True)
        except package.errors.InvalidArgument:
            near = difflib.get_close_matches(name, list(package.environments), 3)
            raise Fault(
                f"kaggle_environments has no {name!r} that loads here"
                + (f": did you mean {' or '.join(near)}?" if near else "")
            ) from None
        self.specification = env.specification
        self.action = {**package.utils.schemas.state.properties.action, **env.specification.action}
        entries = env.specification.configuration.items()
        self.defaults = {key: it.get("default") for key, it in entries}

    def environment(self, configuration: dict[str, Json]) -> Any:
        """Each match is in a fork, so the one that was made at the start is still as new."""
        if configuration:
            return self.package.make(self.name, configuration, debug=True)
        self.usual.id = str(uuid.uuid4())
        return self.usual

    def describe(self) -> dict[str, Json]:
        specification = self.specification
        counts = specification.agents
        help = {name: it.get("description", "") for name, it in specification.configuration.items()}
        is_number = {
            name for name, it in specification.configuration.items() if it.get("type") == "number"
        }
        return {
            "title": specification.title,
            "notation": specification.action.get("description", "A move is an action, in JSON."),
            "seats": [2 if 2 in counts else min(counts), max(counts)],
            "default_seats": 4 if self.name in ("halite", "hungry_geese") else 2,
            # With no type of its own, a number may be given with a fraction or without, as in Kaggle.
            "options": {
                name: None if name in is_number and type(it) is int else it
                for name, it in self.defaults.items()
            },
            "option_help": help,
            "simultaneous": self.name != "connectx",
            "chance": self.name not in ("connectx", "rps"),
            "unlisted": True,
            "offers": ["forfeit"],
            "exports": ["episode", "viewer"],
        }

    def match(self, seats: int, options: dict[str, Json], seed: int) -> Match:
        given = {name: value for name, value in options.items() if value is not None}
        return Match(self, Game(self, seats, given, seed), seats, random.Random())


def quicken(package: Any) -> None:
    """Keeps what the package works out again at every step, and spends most of it on."""
    import jsonschema  # type: ignore[import-not-found, import-untyped, unused-ignore]

    # By the identity of their schemas, which each keeps alive.
    validators: dict[int, Any] = {}
    valid: set[tuple[int, type, Json]] = set()

    def validate(data: Json, schema: Json) -> None:
        if id(schema) not in validators:
            validators[id(schema)] = jsonschema.Draft202012Validator(schema)
        error = jsonschema.exceptions.best_match(validators[id(schema)].iter_errors(data))
        if error:
            raise error

    def process_schema(schema: Json, data: Json, use_default: bool = True) -> Any:
        key = (id(schema), type(data), data) if type(data) in (str, int) else None
        if key in valid:
            return None, data
        error, result = package.utils.process_schema(schema, data, use_default)
        if key and not error and result is data:
            valid.add(key)
        return error, result

    def structify(value: Any) -> Any:
        if isinstance(value, list):
            return [structify(it) if isinstance(it, (list, dict)) else it for it in value]
        if not isinstance(value, dict):
            return value
        struct = new_struct()
        fields = vars(struct)
        for key, it in value.items():
            if key != "items":
                struct[key] = fields[key] = structify(it) if isinstance(it, (list, dict)) else it
        return struct

    new_struct = functools.partial(dict.__new__, package.utils.Struct)
    jsonschema.validate = validate
    package.core.process_schema, package.core.structify = process_schema, structify
    name = "_Environment__state_schema"
    derived = getattr(package.core.Environment, name, None)
    if isinstance(derived, property):
        kept = functools.cached_property(derived.__get__)
        kept.__set_name__(package.core.Environment, name)
        setattr(package.core.Environment, name, kept)


def follow_the_seed() -> None:
    """Has an environment that draws on the system's chance, as `mab` does, draw on the match's."""
    for name, module in list(sys.modules.items()):
        if name.startswith("kaggle_environments.envs."):
            own = vars(module)
            own.update({key: random for key in own if isinstance(own[key], random.SystemRandom)})


@contextlib.contextmanager
def listing_only(name: str) -> Iterator[None]:
    """The package imports every environment in its folder, which is half of its start."""
    listdir = os.listdir

    def only(path: Any = ".") -> list[str]:
        names = listdir(path)
        is_envs = str(path).endswith("kaggle_environments/envs")
        return [name] if is_envs and name in names else names

    os.listdir = only  # type: ignore[assignment]
    try:
        yield
    finally:
        os.listdir = listdir


def load(arguments: list[str]) -> Rules:
    try:
        # It reports each environment whose own libraries are missing.
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            listing_only(arguments[0]),
        ):
            import kaggle_environments  # type: ignore[import-not-found, import-untyped, unused-ignore]
    except ImportError as error:
        raise Fault(f"{error.name} is not installed for python3: run `{INSTALL}`") from None
    quicken(kaggle_environments)
    follow_the_seed()
    return KaggleRules(kaggle_environments, arguments[0])
