//! `agon check GAME`: plays a game at random, and reports what would spoil a tournament of it.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use agon_proto::seed;
use agon_proto::v1::{
    ApplyRequest, EndSessionRequest, Game, Opening, RenderRequest, SearchRequest, StartRequest,
    Step, view,
};
use agon_report::figures::count;
use agon_runtime::Channel;
use agon_runtime::text::excerpt;
use console::style;
use serde_json::json;
use tonic::{Code, Status};

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain, plain_lines};
use crate::wiring::stack::Stack;

/// No further match is begun after this many, or this long.
const MATCHES: u64 = 200;
const TIME: Duration = Duration::from_secs(4);
/// A match that is longer is taken not to end.
const MAX_MOVES: usize = 20_000;
/// Of each match, the positions before this many moves are drawn for every seat, and the last.
const DRAWN_MOVES: usize = 60;

/// Why a game has failed its check.
struct Finding(String);

impl From<Status> for Finding {
    fn from(status: Status) -> Self {
        let lines = status.message().split_once('\n').filter(|_| status.code() == Code::Aborted);
        Self(lines.map_or(status.message(), |(_, cause)| cause).into())
    }
}

/// One match, as far as it has come.
struct Trial<'a> {
    rules: &'a Channel,
    game: &'a Game,
    opening: Opening,
    seats: u32,
    /// What was seen at each step, which must be the same when the match is played again.
    steps: Vec<Step>,
}

impl Trial<'_> {
    /// Plays at random, from the match's seed. With `draws`, it looks at the positions too.
    async fn play(&mut self, draws: bool) -> Result<(), Finding> {
        let (game, Opening { options, seed, .. }) = (self.game.reference(), self.opening.clone());
        let start = StartRequest {
            game: game.clone(),
            options,
            seed,
            seats: self.seats,
            session: self.rules.dials().is_none(),
        };
        let mut step = self.rules.rules().start(start).await?.into_inner().step.unwrap_or_default();
        let (first, mut seen) = (step.state.clone(), HashMap::<_, u32>::new());
        loop {
            let made = self.opening.moves.len();
            let times = seen.entry(step.repetition_key.clone()).or_default();
            *times += 1;
            let is_drawn = *times == 3 && !step.repetition_key.is_empty()
                || made > 0 && made == self.game.default_max_moves as usize;
            let is_last = step.outcome.is_some() || is_drawn || step.legal_moves.is_empty();
            if draws && !step.mid_turn && (made < DRAWN_MOVES || is_last) {
                self.draw(&step).await?;
            }
            let (state, moves) = (std::mem::take(&mut step.state), step.legal_moves.clone());
            let are_examples = step.legal_moves_are_examples;
            self.steps.push(step);
            if is_last {
                break;
            }
            if made == MAX_MOVES {
                return Err(Finding(format!(
                    "it did not end within {}. `turn` must come to give None; or give it a `key`, for \
                     draws by repetition, or `max_moves`",
                    count(MAX_MOVES, "move")
                )));
            }
            let r#move =
                moves[seed::derive(seed, "check", made as u64) as usize % moves.len()].clone();
            self.opening.moves.push(r#move.clone());
            step = match self
                .rules
                .apply("", ApplyRequest { game: game.clone(), state, r#move })
                .await
            {
                Err(error) if are_examples && error.code() == Code::InvalidArgument => {
                    let note = agon_runtime::status::note(&error);
                    return Err(Finding(format!(
                        "it refused its own example: {}\n{note}",
                        error.message()
                    )));
                }
                applied => applied?.step.unwrap_or_default(),
            };
        }
        let _ = self.rules.rules().end_session(EndSessionRequest { game, state: first }).await;
        Ok(())
    }

    async fn draw(&self, step: &Step) -> Result<(), Finding> {
        for seat in [None].into_iter().chain((0..self.seats).map(Some)) {
            let request = RenderRequest {
                game: self.game.reference(),
                state: step.state.clone(),
                seat,
                color: false,
            };
            let view = match self.rules.rules().render(request).await {
                Err(error) if error.code() == Code::Unimplemented => return Ok(()),
                drawn => drawn?.into_inner().view,
            };
            if let Some(view::Game::Program(view)) = view.and_then(|view| view.game)
                && !view.svg.is_empty()
            {
                let clean = agon_web::clean_svg(&view.svg, &|_| true)
                    .map_err(|cause| Finding(format!("its svg cannot be shown: {cause}")))?;
                if let Some(name) = clean.left_out {
                    return Err(Finding(format!(
                        "its svg has <{name}>, which is never shown: draw with shapes, text and their attributes"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Plays the match twice, and has the solver look at its middle.
    async fn run(&mut self, searches: bool) -> Result<(), Finding> {
        let mut again = Trial { opening: self.opening.clone(), steps: Vec::new(), ..*self };
        self.play(true).await?;
        let repeated = again.play(false).await;
        if let Some(made) =
            self.steps.iter().zip(&again.steps).position(|(first, second)| first != second)
        {
            self.opening.moves.truncate(made);
            return Err(Finding(
                "with the same seed and moves, it came out differently a second time. All chance must \
                 come from the seed: use `rng`, and not the module random or the clock. And drawing a \
                 position must not change it"
                    .into(),
            ));
        }
        repeated?;
        let is_searchable = self.game.program.as_ref().is_some_and(|program| program.searchable);
        if searches && is_searchable && !self.opening.moves.is_empty() {
            let mut opening = self.opening.clone();
            opening.moves.truncate(opening.moves.len() / 2);
            let (game, opening, seats) = (self.game.reference(), Some(opening), self.seats);
            let request =
                SearchRequest { game, opening, seats, playouts: 5, ..SearchRequest::default() };
            self.rules.rules().search(request).await?.into_inner().message().await?;
        }
        Ok(())
    }
}

/// What a game's author should know that it does without.
fn remarks(game: &Game, is_stuck: bool) -> Vec<&'static str> {
    let Some(program) = &game.program else { return Vec::new() };
    let remarks = [
        (
            is_stuck,
            "`moves` gave None and there are no `examples`, so it was not played to its end.",
        ),
        (
            game.hidden_state,
            "A seat learns only its view. If nothing is hidden, set perfect_information = True.",
        ),
        (
            !program.searchable,
            "builtin:best cannot play it: that takes listed moves, and `resample` where anything is hidden.",
        ),
    ];
    remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect()
}

pub async fn check(
    stack: &Stack,
    game: Game,
    options: BTreeMap<String, String>,
    as_json: bool,
) -> Result<()> {
    let start = StartRequest {
        game: game.reference(),
        options: options.clone(),
        ..StartRequest::default()
    };
    if let Err(error) = stack.rules.rules().start(start).await
        && error.code() == Code::InvalidArgument
    {
        return Err(error.into());
    }
    let (began, mut lengths, mut is_stuck, mut failure) = (Instant::now(), Vec::new(), false, None);
    let sizes = game.min_seats.max(1)..=game.max_seats.max(game.min_seats).max(1);
    for (seed, seats) in (0..MATCHES).zip(sizes.cycle()) {
        if began.elapsed() > TIME {
            break;
        }
        let opening = Opening { options: options.clone(), seed, moves: Vec::new() };
        let mut trial =
            Trial { rules: &stack.rules, game: &game, opening, seats, steps: Vec::new() };
        match trial.run(seed < 4).await {
            // A game may refuse some of the numbers of seats between its least and its most.
            Err(Finding(cause))
                if trial.steps.is_empty()
                    && seats > game.min_seats
                    && cause.contains("refused by the game") => {}
            Err(Finding(cause)) => {
                failure = Some((cause, trial.opening, seats));
                break;
            }
            Ok(()) => {
                lengths.push(trial.opening.moves.len());
                is_stuck |= trial
                    .steps
                    .last()
                    .is_some_and(|it| it.outcome.is_none() && it.legal_moves.is_empty());
            }
        }
    }
    // A deal may decide a match by itself, but not every deal.
    if failure.is_none() && !is_stuck && lengths.iter().all(|moves| *moves == 0) {
        let cause = "each match was over before any move: does `turn` return the seat to move?";
        let opening = Opening { options, ..Opening::default() };
        failure = Some((cause.into(), opening, game.min_seats.max(1)));
    }
    let remarks = remarks(&game, is_stuck);
    if as_json {
        let failure = failure.as_ref().map(|(cause, opening, seats)| {
            json!({"message": cause, "seed": opening.seed, "seats": seats, "moves": opening.moves})
        });
        let (passed, games) = (failure.is_none(), lengths.len());
        terminal::print(
            json!({"game": game.name, "passed": passed, "games": games, "remarks": remarks, "failure": failure}),
        )?;
    }
    if let Some((cause, Opening { seed, moves, .. }, seats)) = failure {
        let place = match &moves[..] {
            [] => "at the start".into(),
            moves => format!("after {}", excerpt(&moves.join(", "), 300)),
        };
        let (name, seats) = (&game.name, count(seats, "seat"));
        return Err(Failure::other(format!(
            "{name} failed its check, with {seats} and seed {seed}, {place}:\n{cause}"
        )));
    }
    if !as_json {
        let [fewest, most] =
            [lengths.iter().min(), lengths.iter().max()].map(|it| it.copied().unwrap_or(0));
        let (name, games) = (plain(&game.name), count(lengths.len(), "random game"));
        terminal::print(format_args!(
            "{}  {name} passed: {games} of {fewest} to {most} moves, each the same when played again.",
            style("ok").green()
        ))?;
        remarks.iter().try_for_each(|remark| terminal::print(plain_lines(remark, "    ")))?;
    }
    Ok(())
}
