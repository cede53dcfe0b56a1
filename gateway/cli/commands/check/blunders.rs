//! `agon check --positions`: tries bots where a bot has blundered, and has the solver grade them.

use std::path::Path;

use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::{Grade, Limits, Match, PlayMatchRequest, Player, Record};
use agon_report::figures::count;
use agon_report::positions::{Blunder, read_blunders};
use agon_runtime::{Channel, Services};
use console::style;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::analysis::analyse;
use crate::wiring::bots::{self, BotArg, PlayedBy, Preflight};
use crate::wiring::stack::Stack;

/// What a bot did in one position.
struct Attempt<'a> {
    blunder: &'a Blunder,
    r#move: String,
    grade: Grade,
    forfeit: Option<String>,
}

/// Tries each bot on each position of `file`, and fails if any blunders or forfeits in one.
pub async fn check(
    stack: &Stack,
    (game, bots): (&str, &[String]),
    file: &Path,
    limits: Limits,
    as_json: bool,
) -> Result<()> {
    let game = stack.games.game(game).await?;
    let blunders = read_blunders(file, game.seeded)?;
    if let Some(other) = blunders.iter().find(|it| it.setup.game != game.name) {
        let cause =
            format!("it holds a position of {}, not {}", plain(&other.setup.game), game.name);
        return Err(Failure::usage(cause).at(file.display()));
    }
    let (reference, played_by) = (game.reference(), PlayedBy::Here(stack));
    let preflight = Preflight { game: &reference, played_by, keep_going: None, versioned: false };
    let entrants = preflight.entrants(&bots::gather(&BotArg::from_arguments(bots)?)?).await?;
    let referee = Services::default().referee(stack.referee()).channel();

    let (mut reports, mut failed) = (Vec::new(), Vec::new());
    for player in entrants.into_iter().filter_map(|entrant| entrant.player) {
        let say = |line: String| if as_json { Ok(()) } else { terminal::print(line) };
        say(style(plain(&player.name)).bold().to_string())?;
        let mut attempts = Vec::new();
        for blunder in &blunders {
            let attempt = async {
                let record = play(&referee, &reference, blunder, &player, limits).await?;
                Attempt::of(blunder, record, &stack.solver).await
            };
            let place = || format!("{}, game {}", file.display(), plain(&blunder.id));
            let attempt = attempt.await.map_err(|failure| failure.at(place()))?;
            say(attempt.line())?;
            attempts.push(attempt);
        }
        let mended = attempts.iter().filter(|attempt| attempt.result() != "fail").count();
        say(format!(
            "  It avoids a blunder in {mended} of {}.\n",
            count(blunders.len(), "position")
        ))?;
        let passed = mended == blunders.len();
        let positions: Value = attempts.iter().map(Attempt::json).collect();
        reports.push(json!({"name": player.name, "passed": passed, "avoided": mended, "positions": positions}));
        failed.extend((!passed).then_some(player.name));
    }
    if as_json {
        terminal::print(json!({"bots": reports}))?;
    }
    if failed.is_empty() {
        return Ok(());
    }
    let all = count(reports.len(), "bot");
    Err(Failure::other(format!("{} of {all} failed: {}", failed.len(), failed.join(", "))))
}

/// A match that ends after the bot's one move.
async fn play(
    referee: &Channel,
    game: &str,
    blunder: &Blunder,
    player: &Player,
    limits: Limits,
) -> Result<Record> {
    let opening = blunder.setup.opening();
    let max_moves = Some(opening.moves.len() as u32 + 1);
    let spec = Match {
        id: "check".into(),
        game: game.into(),
        opening: Some(opening),
        players: vec![player.clone(); blunder.setup.seats.into()],
        limits: Some(Limits { max_moves, repetitions: Some(0), ..limits }),
    };
    let events = referee.referee().play_match(PlayMatchRequest { r#match: Some(spec) }).await?;
    let mut events = events.into_inner();
    while let Some(news) = events.message().await? {
        if let Some(Event::Record(record)) = news.event {
            return Ok(record);
        }
    }
    Err(Failure::other("the referee left before the bot had moved"))
}

impl<'a> Attempt<'a> {
    async fn of(blunder: &'a Blunder, mut record: Record, solver: &Channel) -> Result<Self> {
        let index = record.opening_moves as usize;
        let made = record.moves.get(index).cloned();
        let made = made.ok_or_else(|| Failure::usage("the game is over in that position"))?;
        let forfeit = made.forfeit.is_some().then(|| made.cause());
        let grade = if forfeit.is_some() {
            Grade::Unspecified
        } else if made.r#move == blunder.r#move {
            Grade::Blunder
        } else if Some(&made.r#move) == blunder.analysis.better.as_ref() {
            Grade::Best
        } else {
            // The solver must not take the limit that stopped the match for a draw.
            record.outcome.take_if(|outcome| outcome.reason == "move-limit");
            record.limits = None;
            let nodes = blunder.analysis.nodes;
            let analysis = analyse(solver, &record, nodes, &ProgressBar::hidden()).await?;
            analysis.moves.get(index).map(|graded| graded.grade()).unwrap_or_default()
        };
        Ok(Self { blunder, r#move: made.r#move, grade, forfeit })
    }

    fn result(&self) -> &'static str {
        match self.grade {
            _ if self.forfeit.is_some() => "fail",
            Grade::Blunder => "fail",
            Grade::Mistake | Grade::Inaccuracy => "warn",
            Grade::Unspecified | Grade::Best | Grade::Good => "ok",
        }
    }

    fn number(&self) -> usize {
        self.blunder.setup.opening().moves.len() + 1
    }

    fn line(&self) -> String {
        let Self { blunder, r#move, grade, forfeit } = self;
        let word = style(format!("{:4}", self.result()));
        let word = match self.result() {
            "ok" => word.green(),
            "warn" => word.yellow(),
            _ => word.red(),
        };
        let mut deed = match forfeit {
            Some(cause) => cause.lines().next().unwrap_or_default().into(),
            None if *r#move == blunder.r#move => format!("{move}?? again"),
            None => format!("{move}{} in place of {}??", grade.mark(), blunder.r#move),
        };
        let better = blunder.analysis.better.as_ref().filter(|_| self.result() != "ok");
        deed.extend(better.map(|better| format!("; {better} is best")));
        let place = format!("{}, move {}", blunder.id, self.number());
        format!("  {word}  {}", plain(&format!("{place:<18}{deed}")))
    }

    fn json(&self) -> Value {
        json!({
            "id": self.blunder.id,
            "number": self.number(),
            "result": self.result(),
            "move": self.r#move,
            "grade": Some(self.grade.name()).filter(|name| !name.is_empty()),
            "was": self.blunder.r#move,
            "better": self.blunder.analysis.better,
            "failure": self.forfeit,
        })
    }
}
