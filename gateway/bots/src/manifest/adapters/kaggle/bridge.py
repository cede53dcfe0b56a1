"""Plays a Kaggle agent as a `lines:` program. Its last argument is the agent's file."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

MOVES_TO_COME = 20


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too."""

    def __init__(self, entries: Any = ()) -> None:
        super().__init__(entries)
        vars(self).update({key: it for key, it in self.items() if key != "items"})

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = vars(self)[name] = value


def times(request: Any) -> tuple[float, float]:
    """The seconds for a move, and the overage. Of a clock, all but a move's share is overage."""
    whole = request.get("time_left_ms", 2000)
    share = request.get("clock_left_ms", MOVES_TO_COME * whole) // MOVES_TO_COME
    move = min(whole - request.get("overage_left_ms", 0), share)
    # Kaggle's are whole numbers, and some agents count on that.
    return move // 1000 if move % 1000 == 0 else move / 1000, (whole - move) / 1000


def as_connectx(request: Any) -> tuple[Any, Any]:
    """The observation and the configuration for a request of the built-in Connect Four."""
    board = [cell for row in reversed(request["board"]) for cell in row]
    seconds, overage = times(request)
    observation = {"remainingOverageTime": overage, "step": len(request["moves"]), "board": board}
    size = {"columns": request["width"], "rows": request["height"], "inarow": 4}
    limits = {"actTimeout": seconds, "timeout": seconds, "agentTimeout": 60, "runTimeout": 1200}
    return (
        Struct({**observation, "mark": request["player"]}),
        Struct({"episodeSteps": 1000, **size, **limits}),
    )


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays are as good as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"the agent's action holds a {type(value).__name__}, which is not JSON")


def load(path: str) -> Any:
    """The last callable that the file defines."""
    names: dict[str, Any] = {}
    sys.path[:] = [*filter(None, sys.path), os.path.dirname(path)]
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), names)  # noqa: S102
    callables = [it for it in names.values() if callable(it)]
    if not callables:
        sys.exit(f"{os.path.basename(path)} reads no input, and defines no agent")
    return callables[-1]


def main() -> None:
    path = os.path.abspath(sys.argv[-1])
    sys.argv[:] = [path]
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    # Whatever the agent prints is its log.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    agent = load(path)
    count = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
    for line in requests:
        request = json.loads(line, object_pairs_hook=Struct)
        view = request["board"]
        is_connect4 = "width" in request and isinstance(view, list)
        if is_connect4:
            observation, configuration = as_connectx(request)
        elif "observation" in view and "configuration" in view:
            observation, configuration = view["observation"], view["configuration"]
            configuration.actTimeout, overage = times(request)
            if "remainingOverageTime" in observation:
                observation.remainingOverageTime = overage
        else:
            sys.exit("this is a Kaggle agent, which plays only connect4 and kaggle: games")
        configuration.__raw_path__ = path
        action = agent(*[observation, configuration][:count])
        if is_connect4:
            is_column = hasattr(action, "__index__") or isinstance(action, float)
            answer = {"column": action + 1 if is_column else repr(action)}
        elif hasattr(action, "tolist") and not isinstance(action, (str, float)):
            sys.exit(f"its action is a {type(action).__name__} of NumPy's, which Kaggle refuses")
        else:
            answer = {"move": action}
        sys.stderr.flush()
        answers.write(json.dumps(answer, default=plain) + "\n")
        answers.flush()


main()
