#!/usr/bin/env python3
"""A lines bot for all three games, whose moves follow from its argument and its seed alone."""

import json
import os
import sys

stride = int(sys.argv[1]) if sys.argv[1:] else 1
number = int(os.environ["AGON_SEED"])
for turn, line in enumerate(sys.stdin):
    request = json.loads(line)
    if stride == 0 and turn == 4:
        sys.exit("giving up")
    if "width" in request:
        answers = [{"column": column} for column in request["valid"]]
    elif "responding" in request:
        answers = [{"shape": it, **to} for it, tos in request["valid"].items() for to in tos]
    elif request["phase"] == "play":
        answers = [{"card": card} for card in request["hand"]] if turn < 3 else [{"card": None}]
    else:
        answers = [{"rule": "even(current)"}, {"rule": "is_royal(current)"}]
    number += stride
    print(f"{len(answers)} to choose from", file=sys.stderr, flush=True)
    print(json.dumps(answers[number % len(answers)]), flush=True)
