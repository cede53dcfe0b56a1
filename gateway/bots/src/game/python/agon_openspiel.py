"""Makes a class of one of OpenSpiel's games."""

from __future__ import annotations

import difflib
import itertools
import random
from collections.abc import Callable
from typing import Any

import agon_boards
from agon_host import LONG_SECONDS, Fault, Json, Match, Rules

try:
    import pyspiel  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    pyspiel = None

# The parameters by which a game seeds chance that it draws itself.
SEEDS = ("rng_seed", "seed")


class Game:
    """A match. In a copy for search, moves are OpenSpiel's own numbers, which are quicker."""

    perfect_information = False

    def __init__(
        self, rules: OpenSpielRules, state: Any, rng: random.Random, is_copy: bool
    ) -> None:
        self.rules, self.state, self.rng, self.is_copy = rules, state, rng, is_copy
        self.chosen: dict[int, int] = {}
        self.named: dict[int, dict[str, int]] = {}
        self.played: list[str] = []
        self.settle()
        self.start = "" if is_copy else str(state)
        self.is_chess960 = not is_copy and bool(state.get_game().get_parameters().get("chess960"))

    def __deepcopy__(self, _: object) -> Game:
        twin = Game(self.rules, self.state.clone(), self.rng, True)
        twin.chosen = dict(self.chosen)
        return twin

    def __reduce__(self) -> Any:
        raise TypeError("a clone is quicker")

    def settle(self) -> None:
        """Draws whatever is left to chance, and finds who is to move."""
        state = self.state
        player = state.current_player()
        while player == CHANCE:
            actions, chances = zip(*state.chance_outcomes())
            state.apply_action(self.rng.choices(actions, chances)[0])
            player = state.current_player()
        self.next: int | list[int] | None = None
        if player >= 0:
            self.next = player ^ self.rules.swap
        elif player == SIMULTANEOUS:
            self.next = [it for it in range(state.num_players()) if state.legal_actions(it)]

    def turn(self) -> int | list[int] | None:
        return self.next

    def moves(self, seat: int) -> list[Any]:
        player = seat ^ self.rules.swap
        actions: list[int] = self.state.legal_actions(player)
        if self.is_copy:
            return actions
        named = self.named[seat] = {}
        for action in actions:
            name = " ".join(self.state.action_to_string(player, action).split())
            is_taken = name in named or name.lower() in ("", "forfeit", "resign")
            named[f"{name} #{action}".lstrip() if is_taken else name] = action
        return list(named)

    def play(self, seat: int, move: Any) -> None:
        state = self.state
        if not self.is_copy and self.rules.name == "chess":
            self.played.append(self.uci(self.named[seat][move]))
        elif not self.is_copy:
            self.played.append(move)
        action = move if type(move) is int else self.named[seat][move]
        if isinstance(self.next, list):
            self.chosen[seat] = action
            if len(self.chosen) < len(self.next):
                return
            state.apply_actions([self.chosen.pop(it, -1) for it in range(state.num_players())])
        else:
            state.apply_action(action)
        self.settle()

    def scores(self) -> list[float]:
        returns: list[float] = self.state.returns()
        return returns[::-1] if self.rules.swap else returns

    def reason(self) -> str:
        if self.rules.name == "chess":
            return "checkmate" if any(self.scores()) else "draw"
        return "end"

    def view(self, seat: int | None) -> dict[str, Json]:
        """Only what OpenSpiel gives a player, since a state's own text shows hidden cards."""
        state, kind = self.state, self.rules.kind
        if seat is None and not self.perfect_information:
            return {"state": str(state)} if self.next is None else {}
        player, view = (seat or 0) ^ self.rules.swap, {}
        if kind.provides_observation_string:
            view["observation"] = state.observation_string(player)
        if kind.provides_information_state_string and not (view and self.perfect_information):
            view["information_state"] = state.information_state_string(player)
        if self.is_copy:
            return view
        rows = agon_boards.grid(view.get("observation", ""))
        if rows:
            view = {"grid": rows} if seat is None else {"grid": rows, **view}
        if seat is not None and seat == self.next:
            view.update(self.for_engines(seat))
        return view

    def for_engines(self, seat: int) -> dict[str, Json]:
        if self.rules.name == "chess":
            self.moves(seat)
            is_usual = self.start == USUAL_START
            position = "startpos" if is_usual else f"fen {self.start}"
            position += " moves " + " ".join(self.played) if self.played else ""
            return {
                "uci": {
                    "position": position,
                    "chess960": self.is_chess960,
                    "moves": {self.uci(action): name for name, action in self.named[seat].items()},
                }
            }
        parameters = self.state.get_game().get_parameters()
        if self.rules.name == "go" and not parameters["handicap"]:
            size, komi = parameters["board_size"], parameters["komi"]
            return {"gtp": {"size": size, "komi": komi, "colour": "BW"[seat], "moves": self.played}}
        return {}

    def uci(self, action: int) -> str:
        board = self.state.board()
        return str(pyspiel.chess.action_to_move(action, board).to_lan(self.is_chess960, board))

    def resample(self, seat: int, rng: random.Random) -> None:
        if not self.perfect_information:
            self.state = self.state.resample_from_infostate(seat ^ self.rules.swap, rng.random)


CHANCE, SIMULTANEOUS = -1, -2
USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


def chess960(seed: int) -> str:
    """The start whose standard number is the seed modulo 960. The PGN export works it out alike."""
    number, row = seed % 960, [""] * 8
    row[number % 4 * 2 + 1] = row[number // 4 % 4 * 2] = "b"
    knights = list(itertools.combinations(range(5), 2))[number // 96]
    for piece, place in ("q", number // 16 % 6), ("n", knights[1]), ("n", knights[0]):
        row[[file for file in range(8) if not row[file]][place]] = piece
    for piece in "rkr":
        row[row.index("")] = piece
    black = "".join(row)
    return f"{black}/pppppppp/8/8/8/8/PPPPPPPP/{black.upper()} w KQkq - 0 1"


class OpenSpielRules(Rules):
    answer_seconds = LONG_SECONDS

    def __init__(self, text: str) -> None:
        super().__init__(Game)
        self.name = text.partition("(")[0]
        names = pyspiel.registered_names()
        if self.name not in names:
            near = difflib.get_close_matches(self.name, names, 3)
            raise Fault(
                f"OpenSpiel has no game {self.name!r}"
                + (f": did you mean {' or '.join(near)}?" if near else "")
            )
        self.given = pyspiel.game_parameters_from_string(text)
        self.given.pop("name", None)
        try:
            self.usual = pyspiel.load_game(text)
        except (pyspiel.SpielError, IndexError) as error:
            raise Fault(
                f"OpenSpiel cannot load it: {error}. Parameters can follow its name, as in openspiel:misere(game=hex())"
            ) from None
        self.kind = self.usual.get_type()
        if self.kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
            raise Fault("a mean field game has no seats for bots")
        Game.perfect_information = self.is_open(self.usual)
        self.defaults = self.usual.get_parameters()
        # A number that follows from other parameters, as Go's length does from its size, has no default.
        for name, stated in self.kind.parameter_specification.items():
            if type(stated) is int and not stated and self.defaults.get(name):
                self.defaults[name] = self.given.get(name)
        # In chess and its like OpenSpiel's second player moves first, and Agon's first seat does.
        # In Go that seat is black, though white begins after a handicap.
        first = {"chess": 1, "go": 0}.get(
            self.name, self.usual.new_initial_state().current_player()
        )
        self.swap = int(self.usual.num_players() == 2 and first == 1)

    @staticmethod
    def is_open(game: Any) -> bool:
        return bool(
            game.get_type().information != pyspiel.GameType.Information.IMPERFECT_INFORMATION
        )

    @staticmethod
    def has_chance(game: Any) -> bool:
        """Chess960 draws its first position, though OpenSpiel calls it deterministic."""
        is_fixed = game.get_type().chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC
        return not is_fixed or bool(game.new_initial_state().is_chance_node())

    def can_search(self) -> bool:
        # A copy of such a game would draw just what the match is going to.
        if self.kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
            return False
        rng = random.Random(0)
        game = Game(self, self.usual.new_initial_state(), rng, True)
        try:
            for _ in range(0 if Game.perfect_information else 200):
                seat = game.turn()
                if not isinstance(seat, int):
                    return seat is None
                twin = game.__deepcopy__(None)
                twin.resample(seat, rng)
                if twin.moves(seat) != game.moves(seat):
                    return False
                game.play(seat, rng.choice(game.moves(seat)))
        except pyspiel.SpielError:
            return False
        return True

    def describe(self) -> dict[str, Json]:
        kind, usual = self.kind, self.usual.num_players()
        varies = "players" in self.defaults and "players" not in self.given
        sampled = kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
        fixed = SEEDS if sampled else ()
        options = {name: it for name, it in self.defaults.items() if name not in fixed}
        names = {
            "chess": ["white", "black"],
            "go": ["black", "white"],
            "othello": ["black", "white"],
        }
        return {
            "title": kind.long_name,
            "notation": "A move is written as OpenSpiel writes it.",
            "seats": [kind.min_num_players, kind.max_num_players] if varies else usual,
            "default_seats": usual,
            "seat_names": names.get(self.name, []),
            "marks": self.marks(),
            "options": {name: it for name, it in options.items() if not isinstance(it, dict)},
            "perfect_information": Game.perfect_information,
            "chance": self.has_chance(self.usual),
            "simultaneous": kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS,
            "offers": ["resample"] * self.can_search()
            + ["resign"] * (self.name in ("chess", "go")),
        }

    def marks(self) -> list[str]:
        known = {"breakthrough": "bw", "gomoku": "bw", "checkers": "o+", "clobber": "ox"}
        return list(known.get(self.name, "xo"))

    def match(self, seats: int, options: dict[str, Json], seed: int) -> Match:
        rng = random.Random(seed)
        # Some defaults follow from other parameters, and would be wrong if they were passed back.
        parameters = {
            **self.given,
            **{name: it for name, it in options.items() if it != self.defaults[name]},
        }
        if parameters.get("players", seats) != seats:
            raise ValueError(
                f"players is {parameters['players']}, and the match has {seats} seats: use --seats"
            )
        if seats != self.usual.num_players():
            parameters["players"] = seats
        if self.kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
            parameters.update(
                {name: rng.randrange(1, 2**31) for name in SEEDS if name in self.defaults}
            )
        try:
            game = pyspiel.load_game(self.name, parameters)
            is_chess960 = self.name == "chess" and parameters.get("chess960")
            state = (
                game.new_initial_state(chess960(seed)) if is_chess960 else game.new_initial_state()
            )
        except pyspiel.SpielError as error:
            raise ValueError(str(error)) from None
        if game.num_players() != seats:
            raise ValueError(f"with these options it has {game.num_players()} players, not {seats}")
        was = self.kind
        if (
            Game.perfect_information
            and not self.is_open(game)
            or game.get_type().chance_mode != was.chance_mode
            or self.has_chance(game) != self.has_chance(self.usual)
        ):
            raise ValueError(
                f"these options make it another kind of game: put them in its name, as in openspiel:{game}"
            )
        return Match(self, Game(self, state, rng, False), seats, rng)

    def copier(self, match: Match, rng: random.Random) -> Callable[[], Any]:
        return lambda: Game(self, match.game.state.clone(), rng, True)


def load(arguments: list[str]) -> Rules:
    if pyspiel is None:
        raise Fault(
            "OpenSpiel is not installed for python3: run `python3 -m pip install open_spiel`"
        )
    return OpenSpielRules(arguments[0])
