//! Runs one match from its opening to its record.

mod blame;
mod forfeits;
mod logs;
pub mod rules;
mod turn;
mod values;

use std::collections::HashMap;
use std::time::SystemTime;

use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::player::Source;
use agon_proto::v1::{
    End, Limits, Match, MatchStarted, MoveMade, Outcome, Player, PublicMove, Record, RecordedMove,
    SeatParameters, SeatResult, Start, Step,
};
use agon_proto::{FORFEIT, MAX_MOVES, RECORD_VERSION, seed, whole_turns};
use agon_runtime::{Channel, status};
use tokio::sync::mpsc;
use tonic::Result;

use self::forfeits::Position;
use self::logs::KeptLogs;
use self::rules::{Applied, Refusal, Rules, Session, Started};
use self::values::ValueBudget;
use crate::seat::Seat;
use crate::seat::players::Players;

/// Where a match's events go, if anyone is watching.
pub type Watcher = Option<mpsc::Sender<Result<Event>>>;

/// What a match is played for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Its result, so that a seat must be able to move before it gains from a forfeit.
    Result,
    /// The same, for a caller who is sent each state and may render it anywhere.
    Show,
    /// Only to try a bot, which has every seat.
    Check,
}

/// A match in play.
struct Arbiter {
    rules: Rules,
    watcher: Watcher,
    record: Record,
    step: Step,
    occurrences: HashMap<Vec<u8>, u32>,
    forfeited: Vec<bool>,
    /// The position in which the first forfeit was made.
    before_forfeit: Option<Position>,
    logs: Vec<KeptLogs>,
    value_budgets: Vec<ValueBudget>,
    /// How many moves each seat has been told of.
    told: Vec<usize>,
    /// Which seats our own solver searches a game program for.
    searches: Vec<bool>,
    _session: Option<Session>,
}

/// Plays a match. An error means that it must not be scored.
pub async fn play(
    rules: Channel,
    players: &Players,
    spec: Match,
    watcher: Watcher,
    purpose: Purpose,
) -> Result<Record> {
    let rules = Rules::find(rules, &spec.id, &spec.game, spec.players.len()).await?;
    let routes = spec.players.iter().map(|player| players.route(player));
    let routes = routes.collect::<Result<Vec<_>, _>>()?;
    let mut arbiter = Arbiter::set_up(rules, &spec, watcher, purpose).await?;

    let mut seats = Vec::new();
    for (seat, ((route, bot), player)) in (0..).zip(routes.into_iter().zip(&spec.players)) {
        seats.push(Seat::open(route, arbiter.start(seat, bot, player)).await?);
    }
    let mut outcome = loop {
        match arbiter.outcome() {
            Some(outcome) => break outcome,
            None => arbiter.take_turn(&mut seats).await?,
        }
    };
    if purpose != Purpose::Check {
        for seat in forfeits::unproven(&arbiter.record, &outcome) {
            arbiter.probe(seat, &mut seats[seat]).await?;
        }
        forfeits::settle(&arbiter.record, &mut outcome);
    }

    let mut partings = Vec::new();
    for (index, seat) in seats.into_iter().enumerate() {
        let parting = seat.end(End { moves: arbiter.news(index), outcome: Some(outcome.clone()) });
        if arbiter.forfeited[index] {
            // It may be hanging, which must not hold up the next match.
            tokio::spawn(parting);
        } else {
            partings.push(parting);
        }
    }
    for parting in partings {
        parting.await;
    }
    tracing::debug!(reason = outcome.reason, moves = arbiter.record.moves.len(), "match over");
    Ok(Record {
        outcome: Some(outcome),
        end_time: Some(SystemTime::now().into()),
        ..arbiter.record
    })
}

/// What each seat plays with, if any has parameters.
fn parameters(players: &[Player]) -> Vec<SeatParameters> {
    if players.iter().all(|player| player.parameters.is_empty()) {
        return Vec::new();
    }
    players.iter().map(|player| SeatParameters { values: player.parameters.clone() }).collect()
}

impl Arbiter {
    /// Starts the game and makes the opening's moves.
    async fn set_up(
        rules: Rules,
        spec: &Match,
        watcher: Watcher,
        purpose: Purpose,
    ) -> Result<Self> {
        let opening = spec.opening.clone().unwrap_or_default();
        let refuse = |cause: String| status::invalid("match.opening.moves", cause);
        if opening.moves.len() > MAX_MOVES as usize {
            return Err(refuse(format!("an opening has at most {MAX_MOVES} moves")));
        }
        let Started { step, options, limits, session } =
            rules.start(&opening, purpose != Purpose::Show).await?;
        let limits = spec.limits.unwrap_or_default().or_times_of(limits).resolve(&rules.game);
        let limits = limits.map_err(|limit| status::invalid(limit.field, limit.message))?;
        let searches = |player: &Player| {
            let is_searcher =
                matches!(&player.source, Some(Source::Builtin(bot)) if bot != "random");
            is_searcher && rules.game.program.is_some()
        };
        let seats = spec.players.len();
        let record = Record {
            version: RECORD_VERSION,
            id: spec.id.clone(),
            game: rules.game.name.clone(),
            game_digest: rules.game.digest().into(),
            options,
            seed: opening.seed,
            players: spec.players.iter().map(|player| player.name.clone()).collect(),
            limits: Some(limits),
            opening_moves: opening.moves.len() as u32,
            parameters: parameters(&spec.players),
            start_time: Some(SystemTime::now().into()),
            ..Record::default()
        };
        tracing::debug!(game = record.game, players = ?record.players, "match started");
        let mut arbiter = Self {
            occurrences: HashMap::from([(step.repetition_key.clone(), 1)]),
            forfeited: vec![false; seats],
            before_forfeit: None,
            logs: (0..seats).map(|_| KeptLogs::default()).collect(),
            value_budgets: vec![ValueBudget::for_one_of(seats); seats],
            told: vec![0; seats],
            searches: spec.players.iter().map(searches).collect(),
            _session: session,
            rules,
            watcher,
            record,
            step,
        };
        arbiter
            .announce(|arbiter| {
                Event::Started(MatchStarted {
                    game: Some(arbiter.rules.game.clone()),
                    options: arbiter.record.options.clone(),
                    state: arbiter.step.state.clone(),
                    next_seat: arbiter.step.seat,
                    other_seats: arbiter.step.movers().skip(1).collect(),
                })
            })
            .await;

        for (number, r#move) in (1..).zip(&opening.moves) {
            let applied = match arbiter.step.outcome {
                Some(_) => Err(Refusal { cause: "the game is over".into(), ..Refusal::default() }),
                None => arbiter.try_move(&arbiter.step, r#move).await?,
            };
            let applied = applied
                .map_err(|it| refuse(format!("move {number} of the opening: {}", it.cause)))?;
            arbiter.commit(applied, RecordedMove::default()).await;
        }
        Ok(arbiter)
    }

    /// What a seat is told of the match, which leaves out its seed and its secret options.
    fn start(&self, seat: u32, bot: String, player: &Player) -> Start {
        let mut options = self.record.options.clone();
        self.rules.game.hide_secret_options(&mut options);
        let limits = self.limits();
        Start {
            match_id: self.record.id.clone(),
            bot,
            game: if self.searches[seat as usize] {
                self.rules.reference.clone()
            } else {
                self.record.game.clone()
            },
            options,
            seat,
            seats: self.record.players.len() as u32,
            seed: seed::derive(self.record.seed, "player", seat.into()),
            limits: Some(if player.untimed {
                Limits { move_time: None, clock: None, overage: None, ..limits }
            } else {
                limits
            }),
            parameters: player.parameters.clone(),
        }
    }

    fn limits(&self) -> Limits {
        self.record.limits.unwrap_or_default()
    }

    /// The moves that a seat has not yet been told of, and may be.
    fn news(&mut self, seat: usize) -> Vec<PublicMove> {
        let known = if self.hides_moves() { &[] } else { whole_turns(&self.record.moves) };
        let told = std::mem::replace(&mut self.told[seat], known.len());
        let public =
            |made: &RecordedMove| PublicMove { seat: made.seat, r#move: made.public().into() };
        known[told..].iter().map(public).collect()
    }

    /// Whether a seat learns only its views.
    fn hides_moves(&self) -> bool {
        self.rules.game.hidden_state && self.rules.game.program.is_some()
    }

    /// Writes a move into the record, and goes on to the step after it.
    async fn commit(&mut self, applied: Applied, made: RecordedMove) {
        let Applied { step, r#move, public_move, note, unreadable } = applied;
        let seat = std::mem::replace(&mut self.step, step).seat;
        tracing::debug!(seat, number = self.record.moves.len() + 1, "moved");
        self.record.moves.push(RecordedMove {
            seat,
            r#move,
            public_move,
            note: note + &made.note,
            unreadable,
            sealed: self.step.mid_turn,
            ..made
        });
        self.logs[seat as usize].admit(&mut self.record.moves);
        if self.limits().repetitions() > 0 {
            *self.occurrences.entry(self.step.repetition_key.clone()).or_default() += 1;
        }
        self.announce(|arbiter| {
            Event::Moved(MoveMade {
                number: arbiter.record.moves.len() as u32,
                r#move: arbiter.record.moves.last().cloned(),
                state: arbiter.step.state.clone(),
                next_seat: arbiter.outcome().is_none().then_some(arbiter.step.seat),
                other_seats: arbiter.step.movers().skip(1).collect(),
            })
        })
        .await;
    }

    async fn announce(&self, event: impl FnOnce(&Self) -> Event) {
        if let Some(watcher) = &self.watcher {
            // A watcher that has left is noticed by whoever runs the match.
            let _ = watcher.send(Ok(event(self))).await;
        }
    }

    /// How the match has ended, if it has: by the rules, by repetition or at the move limit.
    fn outcome(&self) -> Option<Outcome> {
        if let Some(mut outcome) = self.step.outcome.clone() {
            if outcome.reason == FORFEIT
                && let Some((_, forfeit)) = self.record.forfeits().last()
            {
                outcome.reason = forfeit.kind().name().into();
            }
            return Some(outcome);
        }
        if self.step.mid_turn {
            return None;
        }
        let limits = self.limits();
        let key = &self.step.repetition_key;
        let seen = self.occurrences.get(key).copied().filter(|_| !key.is_empty()).unwrap_or(0);
        let max_moves = if limits.max_moves() == 0 { MAX_MOVES } else { limits.max_moves() };
        if limits.repetitions() > 0 && seen >= limits.repetitions() {
            Some(self.draw("repetition"))
        } else if self.record.moves.len() >= max_moves as usize {
            Some(self.draw("move-limit"))
        } else {
            None
        }
    }

    /// A draw between the seats that are still in the match.
    fn draw(&self, reason: &str) -> Outcome {
        let remaining = self.forfeited.iter().filter(|out| !**out).count() as u32;
        let result = |out: &bool| {
            let (rank, score) = if *out { (remaining + 1, 0.0) } else { (1, 0.5) };
            SeatResult { rank, score, ..SeatResult::default() }
        };
        Outcome { reason: reason.into(), seats: self.forfeited.iter().map(result).collect() }
    }
}
