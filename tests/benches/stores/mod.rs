//! Stores of made-up games, which go in through LeagueService as a referee's would.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use agon_games::Duel;
use agon_games::connect4::{Position, Size};
use agon_league::{League, Store};
use agon_proto::v1::player::Source;
use agon_proto::v1::report_match_request::Report;
use agon_proto::v1::{
    CreateTournamentRequest, Entrant, GetTournamentRequest, LeaseMatchRequest, Match, Outcome,
    Player, Record, RecordedMove, ReportMatchRequest, SeatResult, TournamentSpec,
};
use agon_runtime::{Channel, Services, Stop};
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tokio::task::JoinSet;

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub const BOTS: u32 = 1000;
const GAMES: u64 = 1_000_000;
const MOVES: usize = 24;
/// A league commits reports together, so a store fills far sooner from many referees.
const REFEREES: u64 = 200;

/// The store of a million games, which is kept under `target/tmp` for the next run.
pub async fn large() -> Result<(PathBuf, Store, Channel)> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("large.db");
    let (store, channel) = open(&path, BOTS).await?;
    eprintln!("filling {}", path.display());
    fill(&channel, "1", GAMES).await?;
    Ok((path, store, channel))
}

/// Opens a league on `path`, whose first tournament is a round robin of `bots`.
pub async fn open(path: &Path, bots: u32) -> Result<(Store, Channel)> {
    let store = Store::open(path).await?;
    let rules = Services::default().rules(agon_rules::Rules::default()).channel();
    let channel =
        League::new(store.clone(), rules, Stop::default()).services(Services::default()).channel();
    create(&channel, "1", TournamentSpec { rounds: 3, ..Default::default() }, bots).await?;
    Ok((store, channel))
}

/// Creates the tournament that will have this id, unless it is there.
pub async fn create(channel: &Channel, id: &str, spec: TournamentSpec, bots: u32) -> Result<()> {
    if played(channel, id).await.is_ok() {
        return Ok(());
    }
    let entrant = |number: u32| {
        let source = Some(Source::Builtin("random".into()));
        let player = Player { name: number.to_string(), source, ..Default::default() };
        Entrant { player: Some(player), ..Entrant::default() }
    };
    let spec = Some(TournamentSpec { game: "connect4".into(), seed: Some(1), ..spec });
    let entrants = (0..bots).map(entrant).collect();
    channel
        .league()
        .create_tournament(CreateTournamentRequest { spec, entrants, ..Default::default() })
        .await?;
    Ok(())
}

async fn played(channel: &Channel, id: &str) -> Result<u64> {
    let found =
        channel.league().get_tournament(GetTournamentRequest { tournament_id: id.into() }).await?;
    Ok(found.into_inner().tournament.and_then(|it| it.progress).unwrap_or_default().played)
}

/// Has a tournament played until it has `games` games, or is over.
pub async fn fill(channel: &Channel, id: &'static str, games: u64) -> Result<()> {
    let mut before = None;
    loop {
        let stored = played(channel, id).await?;
        if stored >= games || before.replace(stored) == Some(stored) {
            return Ok(());
        }
        let mut referees = JoinSet::new();
        for referee in 0..REFEREES {
            let (channel, share) = (channel.clone(), (games - stored + referee) / REFEREES);
            referees.spawn(async move { play(&channel, id, share).await });
        }
        referees.join_all().await.into_iter().try_for_each(|played| played.map(drop))?;
    }
}

/// Leases and stores up to `matches` matches, and returns how long that took.
pub async fn play(channel: &Channel, id: &str, matches: u64) -> Result<Duration> {
    let (began, mut league) = (Instant::now(), channel.league());
    for _ in 0..matches {
        let request = LeaseMatchRequest {
            worker: "bench".into(),
            tournament_id: id.into(),
            ..Default::default()
        };
        let Some(lease) = league.lease_match(request).await?.into_inner().lease else { break };
        let report = Some(Report::Record(record(lease.r#match.unwrap_or_default())?));
        league
            .report_match(ReportMatchRequest {
                lease_token: lease.token,
                report,
                ..Default::default()
            })
            .await?;
    }
    Ok(began.elapsed())
}

/// A record of random moves, whose result is drawn as if a bot's number were its Elo.
fn record(spec: Match) -> Result<Record> {
    let opening = spec.opening.unwrap_or_default();
    let mut random = ChaCha8Rng::seed_from_u64(opening.seed);
    let players: Vec<String> = spec.players.into_iter().map(|player| player.name).collect();
    let lead = players[0].parse::<f64>()? - players[1].parse::<f64>()?;
    let first_wins = random.random_bool(1.0 / (1.0 + 10_f64.powf(-lead / 400.0)));
    let seat = |won: bool| SeatResult {
        rank: 2 - u32::from(won),
        score: won.into(),
        ..Default::default()
    };
    let (mut position, mut moves) = (Position::start(Size::default()), Vec::new());
    while moves.len() < MOVES && position.verdict().is_none() {
        let column = position.moves().choose(&mut random).ok_or("no legal move")?;
        position.play(column);
        moves.push(RecordedMove {
            seat: moves.len() as u32 % 2,
            r#move: column.to_string(),
            elapsed: Some(agon_proto::time::to_proto(Duration::from_millis(30))),
            ..RecordedMove::default()
        });
    }
    Ok(Record {
        version: agon_proto::RECORD_VERSION,
        id: spec.id,
        game: spec.game,
        seed: opening.seed,
        players,
        limits: spec.limits,
        moves,
        outcome: Some(Outcome {
            reason: "four".into(),
            seats: vec![seat(first_wins), seat(!first_wins)],
        }),
        end_time: Some(SystemTime::now().into()),
        ..Record::default()
    })
}
