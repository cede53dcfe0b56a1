//! A thousand matches of Zener at once between dial-in bots, beside one match alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use agon_proto::v1::join_request::Event as Said;
use agon_proto::v1::join_response::Event as Told;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Hello, JoinRequest, PauseTournamentRequest, PlayResponse};
use agon_runtime::Channel;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::rig::Rig;

const MATCHES: usize = 1000;
const BOTS: usize = 10;
/// Some lines are spare, since a pair can play only while both have one free.
const LINES: usize = 230;
const WINDOW: Duration = Duration::from_secs(10);

/// What the bots share.
#[derive(Default)]
struct Table {
    /// The mean time for which a bot thinks.
    think: Duration,
    /// When each match in play was last answered.
    answered: HashMap<String, Option<Instant>>,
    /// For each move, the time from one bot's answer to the next one's turn.
    added: Vec<Duration>,
}

async fn line(league: Channel, name: String, table: Arc<Mutex<Table>>) {
    let (outbox, said) = mpsc::unbounded_channel();
    let say = |event| outbox.send(JoinRequest { event: Some(event) }).unwrap();
    say(Said::Hello(Hello { name, game: "zener".into(), heartbeats: false }));
    let mut told =
        league.dial_in().join(UnboundedReceiverStream::new(said)).await.unwrap().into_inner();
    let mut id = String::new();
    loop {
        match told.message().await.unwrap().unwrap().event.unwrap() {
            Told::Welcome(_) | Told::Heartbeat(_) => {}
            Told::Start(start) => id = start.match_id,
            Told::Turn(turn) => {
                let think = {
                    let mut table = table.lock().unwrap();
                    let answered = table.answered.insert(id.clone(), None).flatten();
                    table.added.extend(answered.map(|time| time.elapsed()));
                    table.think.mul_f64(rand::random_range(0.5..1.5))
                };
                if !think.is_zero() {
                    sleep(think).await;
                }
                table.lock().unwrap().answered.insert(id.clone(), Some(Instant::now()));
                let r#move = turn.legal_moves[rand::random_range(..turn.legal_moves.len())].clone();
                say(Said::Answer(PlayResponse { r#move, ..PlayResponse::default() }));
            }
            Told::End(end) => {
                assert!(end.outcome.is_some(), "match {id} was abandoned");
                table.lock().unwrap().answered.remove(&id);
            }
        }
    }
}

/// Holds `matches` at once, and measures a window for each time to think.
async fn hold(referees: usize, matches: usize, lines: usize, thinks: &[u64]) {
    let rig = Rig::new(referees, matches / referees);
    let table =
        Arc::new(Mutex::new(Table { think: Duration::from_millis(thinks[0]), ..Table::default() }));
    let mut bots = JoinSet::new();
    let names = || (0..BOTS).map(|number| format!("caller-{number}"));
    for (name, league) in names().map(|name| (name, rig.connect())) {
        (0..lines).for_each(|_| _ = bots.spawn(line(league.clone(), name.clone(), table.clone())));
    }
    let tournament_id = rig.create("zener", 100_000, names().map(Source::DialIn)).await;
    let in_play = || table.lock().unwrap().answered.len();
    while in_play() < matches {
        assert!(bots.try_join_next().is_none(), "a line has failed");
        sleep(Duration::from_millis(1)).await;
    }
    for think in thinks {
        table.lock().unwrap().think = Duration::from_millis(*think);
        sleep(WINDOW / 10).await;
        table.lock().unwrap().added.clear();
        let (began, mut counts) = (Instant::now(), Vec::new());
        while began.elapsed() < WINDOW {
            sleep(WINDOW / 100).await;
            counts.push(in_play());
        }
        let (mut added, window) =
            (std::mem::take(&mut table.lock().unwrap().added), began.elapsed());
        added.sort_unstable();
        println!(
            "{:>6.0} matches at once, {think:>3} ms to think: {:>6.0} moves a second; added latency \
             {:.2?} (median), {:.2?} (99th percentile); {} MiB in the servers",
            counts.iter().sum::<usize>() as f64 / counts.len() as f64,
            added.len() as f64 / window.as_secs_f64(),
            added[added.len() / 2],
            added[added.len() * 99 / 100],
            rig.mebibytes(),
        );
    }
    let pause = PauseTournamentRequest { tournament_id: tournament_id.clone() };
    rig.connect().league().pause_tournament(pause).await.unwrap();
    println!("{:>6} matches stored, with no error or forfeit", rig.end(&tournament_id).await);
    assert!(bots.try_join_next().is_none(), "a line has failed");
    bots.shutdown().await;
}

pub async fn run() {
    hold(1, 1, 1, &[0]).await;
    hold(2, MATCHES, LINES, &[500, 0]).await;
}
