//! Adapts [`Scientist`] to the solver's traits: as a built-in bot, and as a solver of boards.

use std::collections::HashMap;

use agon_games::eleusis::{Board, Card, Difficulty, HAND_SIZE, Move};
use agon_proto::v1::solve_request::Position;
use agon_proto::v1::{
    EleusisEntry, EleusisFindings, EleusisHypothesis, EleusisPhase, EleusisView, SolveRequest,
    SolveResponse, Start, Turn, Value, View, view,
};
use agon_runtime::status;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use tonic::Result;

use super::review::review;
use super::{Prior, Scientist, Situation};
use crate::analysis::{Review, ReviewTask};
use crate::budget::Budget;
use crate::engine::{Engine, MoveChooser, Progress, Strength};

/// The most cards on a board. It is more than eight seats can lay in the longest game.
const MAX_CARDS: usize = 10_000;
const LISTED: usize = 20;

pub(crate) struct Eleusis;

impl Engine for Eleusis {
    fn game(&self) -> &'static str {
        "eleusis"
    }

    fn review(&self, task: &mut ReviewTask) -> Result<Review> {
        review(task)
    }

    fn nodes_to_grade(&self) -> u64 {
        50_000
    }

    fn chooser(&self, strength: Strength, start: &Start) -> Result<Box<dyn MoveChooser>> {
        let difficulty = difficulty(start.options.get("difficulty"));
        Ok(Box::new(ScientistChooser { strength, difficulty, seed: start.seed, scientist: None }))
    }

    fn solve(&self, request: &SolveRequest, budget: &Budget, _: Progress) -> Result<SolveResponse> {
        let Some(Position::View(view)) = &request.position else {
            let cause = "an Eleusis position is a view: the options and the seed hold the secret";
            return Err(status::invalid("view", cause));
        };
        let seen = CheckedView::read(Some(view)).map_err(|cause| status::invalid("view", cause))?;
        let mut scientist = Scientist::new(0);
        scientist.observe(&seen.board);
        let nodes = think(&mut scientist, budget);

        let cards = if seen.hand.is_empty() { &Card::DECK[..] } else { &seen.hand };
        let acceptance: Vec<(Card, f64)> =
            cards.iter().filter_map(|&card| Some((card, scientist.acceptance(card)?))).collect();
        let best = match seen.phase {
            EleusisPhase::Declare => Some(Move::State(scientist.conclusion().to_string())),
            EleusisPhase::Over => None,
            _ if seen.hand.is_empty() => {
                let most_doubted = acceptance.iter().max_by(|a, b| bits(a.1).total_cmp(&bits(b.1)));
                most_doubted.map(|&(card, _)| Move::Play(card))
            }
            _ => Some(scientist.experiment(cards, seen.situation).map_or(Move::Stop, Move::Play)),
        };
        let value = |score, made: Option<Move>| Value {
            score,
            line: made.iter().map(Move::to_string).collect(),
            ..Value::default()
        };
        let each = acceptance.iter().filter(|_| request.each_move);
        let hypothesis = |(rule, probability): (agon_games::eleusis::Rule, f64)| {
            EleusisHypothesis { rule: rule.to_string(), probability }
        };
        Ok(SolveResponse {
            value: Some(value(scientist.expected_agreement().unwrap_or(0.0), best)),
            moves: each
                .map(|&(card, chance)| value(bits(chance), Some(Move::Play(card))))
                .collect(),
            nodes,
            eleusis: Some(EleusisFindings {
                hypotheses: scientist.likeliest(LISTED).into_iter().map(hypothesis).collect(),
                conclusion: scientist.conclusion().to_string(),
                acceptance: acceptance.iter().map(|(card, it)| (card.to_string(), *it)).collect(),
            }),
            ..SolveResponse::default()
        })
    }
}

/// Reads the `difficulty` option, which every seat is told in its usual spelling.
pub(super) fn difficulty(option: Option<&String>) -> Difficulty {
    match option.map(String::as_str) {
        Some("easy") => Difficulty::Easy,
        Some("medium") => Difficulty::Medium,
        Some("hard") => Difficulty::Hard,
        _ => Difficulty::Mixed,
    }
}

/// The entropy in bits of a verdict that has this chance.
pub(super) fn bits(chance: f64) -> f64 {
    [chance, 1.0 - chance].iter().filter(|p| **p > 0.0).fold(0.0, |sum, p| sum - p * p.log2())
}

pub(super) fn think(scientist: &mut Scientist, budget: &Budget) -> u64 {
    let mut nodes = 0;
    scientist.think(&mut |more| {
        nodes += more;
        !budget.is_spent(nodes)
    });
    nodes
}

struct ScientistChooser {
    strength: Strength,
    difficulty: Difficulty,
    seed: u64,
    /// Made on the first turn, since the first in a process has the vocabulary to build.
    scientist: Option<Scientist>,
}

impl MoveChooser for ScientistChooser {
    fn choose(&mut self, turn: &Turn, budget: &Budget, random: &mut ChaCha8Rng) -> Result<String> {
        let seen = CheckedView::read(turn.view.as_ref());
        let CheckedView { board, hand, phase, situation } =
            seen.map_err(|cause| status::invalid("turn.view", cause))?;
        let scientist = self.scientist.get_or_insert_with(|| {
            Scientist::with_prior(Prior::built_in().told(self.difficulty), self.seed)
        });
        scientist.observe(&board);
        if self.strength == Strength::Best {
            think(scientist, budget);
        }
        let card = |card: Option<Card>| card.map_or(Move::Stop, Move::Play);
        let made = match (self.strength, phase == EleusisPhase::Declare) {
            (Strength::Best, false) => card(scientist.experiment(&hand, situation)),
            (Strength::Best, true) => Move::State(scientist.conclusion().to_string()),
            (Strength::Greedy, false) => {
                card(hand.choose(random).copied().filter(|_| situation.free_cards > 0))
            }
            (Strength::Greedy, true) => Move::State(scientist.best_single_term().to_string()),
        };
        Ok(made.to_string())
    }
}

/// A view that has been checked.
struct CheckedView {
    board: Board,
    hand: Vec<Card>,
    phase: EleusisPhase,
    situation: Situation,
}

impl CheckedView {
    fn read(view: Option<&View>) -> Result<CheckedView, String> {
        let Some(View { game: Some(view::Game::Eleusis(view)) }) = view else {
            return Err("this is not a view of Eleusis".into());
        };
        let laid: usize = view.board.iter().map(|entry| 1 + entry.rejected.len()).sum();
        if laid > MAX_CARDS {
            return Err(format!("a board holds at most {MAX_CARDS} cards, not {laid}"));
        }
        let entry = |entry: &EleusisEntry| Ok((card(&entry.card)?, cards(&entry.rejected)?));
        let entries = view.board.iter().map(entry).collect::<Result<_, String>>()?;
        let board = Board::from_entries(entries).map_err(|error| error.to_string())?;
        let mut verdicts = HashMap::new();
        for trial in board.trials() {
            if *verdicts.entry(trial.triple).or_insert(trial.accepted) != trial.accepted {
                let [a, b, c] = trial.triple;
                return Err(format!(
                    "no rule fits: {c} is both accepted and rejected after {a} {b}"
                ));
            }
        }
        let mut hand = cards(&view.hand)?;
        hand.sort_unstable();
        hand.dedup();
        if hand.len() > HAND_SIZE {
            return Err(format!("a hand holds at most {HAND_SIZE} cards, not {}", hand.len()));
        }
        Ok(CheckedView { board, hand, phase: view.phase(), situation: situation(view) })
    }
}

fn situation(view: &EleusisView) -> Situation {
    let own = view.seat.and_then(|seat| view.seats.get(seat as usize));
    Situation {
        free_cards: view.free_cards.saturating_sub(own.map_or(0, |seat| seat.cards_played)),
        alone: view.seats.iter().filter(|seat| seat.playing).count() <= 1,
    }
}

fn card(text: &str) -> Result<Card, String> {
    text.parse::<Card>().map_err(|error| error.to_string())
}

fn cards(texts: &[String]) -> Result<Vec<Card>, String> {
    texts.iter().map(|text| card(text)).collect()
}
