#!/usr/bin/env python3
"""Plays Connect Four by a short search over weighted features, and says what it thinks.

Its default weights are poor on purpose. docs/tuning.md tunes them.
"""

from __future__ import annotations

import argparse
import json
import sys
from functools import lru_cache

WIN = 10_000

parser = argparse.ArgumentParser()
parser.add_argument("--two", type=float, default=5, help="two discs in an open line of four")
parser.add_argument("--three", type=float, default=2, help="three discs in one")
parser.add_argument("--centre", type=float, default=-3, help="each column nearer the centre")
parser.add_argument("--depth", type=int, default=2)
args = parser.parse_args()
WORTH = [0, 1, args.two, args.three]


@lru_cache
def lines_through(width: int, height: int) -> list[list[list[int]]]:
    """For each cell, the other three cells of each line of four that it lies in."""
    lines: list[list[list[int]]] = [[] for _ in range(width * height)]
    for y in range(height):
        for x in range(width):
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
                if x + 3 * dx < width and 0 <= y + 3 * dy < height:
                    cells = [(y + i * dy) * width + x + i * dx for i in range(4)]
                    for cell in cells:
                        lines[cell].append([other for other in cells if other != cell])
    return lines


class Search:
    def __init__(self, board: list[list[int]]) -> None:
        self.width, self.height = len(board[0]), len(board)
        self.cells = [disc for row in board for disc in row]
        self.filled = [sum(row[x] != 0 for row in board) for x in range(self.width)]
        self.lines = lines_through(self.width, self.height)
        self.nodes = 0

    def gain(self, cell: int, player: int) -> float:
        """What a disc in this cell adds to its player's lines, and takes from the rival's."""
        gain = -args.centre * abs(cell % self.width - (self.width - 1) / 2)
        for a, b, c in self.lines[cell]:
            discs = (self.cells[a], self.cells[b], self.cells[c])
            own, rivals = discs.count(player), discs.count(3 - player)
            if own == 3:
                return WIN
            if not rivals:
                gain += WORTH[own + 1] - WORTH[own]
            elif not own:
                gain += WORTH[rivals]
        return float(gain)

    def best(self, player: int, depth: int) -> tuple[float, list[int]]:
        """The most that `player` can gain in `depth` moves, and the columns that lead to it."""
        found = []
        for x, y in enumerate(self.filled):
            if y < self.height:
                self.nodes += 1
                cell = y * self.width + x
                gain, line = self.gain(cell, player), [x + 1]
                if gain < WIN and depth > 1:
                    self.cells[cell], self.filled[x] = player, y + 1
                    loss, replies = self.best(3 - player, depth - 1)
                    self.cells[cell], self.filled[x] = 0, y
                    gain, line = gain - loss, line + replies
                found.append((gain, line))
        return max(found, default=(0, []))


for text in sys.stdin:
    request = json.loads(text)
    search = Search(request["board"])
    score, pv = search.best(request["player"], args.depth)
    thoughts = {"eval": round(score, 2), "depth": args.depth, "nodes": search.nodes, "pv": pv}
    print(json.dumps({"column": pv[0], **thoughts}), flush=True)
