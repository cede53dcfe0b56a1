//! A built-in bot's content hash changes when its play does, and only then.

use agon_proto::seed;
use agon_proto::v1::{ApplyRequest, GetBotRequest, ListGamesRequest, StartRequest};

use crate::bots::{Seat, turn};
use crate::channel;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/service/fingerprints.txt");

// Stored tournaments hold these hashes, so what goes into them never changes.
const MATCHES: u64 = 8;
const MAX_MOVES: usize = 80;
/// The nodes for a move of `best`, match by match.
const NODES: [u32; MATCHES as usize] = [100, 100, 400, 1600, 1600, 6400, 6400, 50_000];

/// A hash of all the moves that a bot makes against itself. Each match has one more opening move.
async fn fingerprint(game: &str, seats: u32, bot: &str) -> String {
    let (mut rules, mut hash) = (channel().rules(), 0);
    for (number, nodes) in (0..MATCHES).zip(NODES) {
        let seed = seed::derive(0, "fingerprint", number);
        let name = if bot == "best" { format!("best,nodes={nodes}") } else { bot.into() };
        let mut players = Vec::new();
        for seat in 0..seats {
            players
                .push((Seat::take(game, &name, seed::derive(seed, "seat", seat.into())).await, 0));
        }
        let start = StartRequest { game: game.into(), seed, seats, ..StartRequest::default() };
        let (mut step, mut moves) =
            (rules.start(start).await.unwrap().into_inner().step.unwrap(), Vec::new());
        while step.outcome.is_none() && moves.len() < MAX_MOVES {
            let (player, told) = &mut players[step.seat as usize];
            let r#move = if (moves.len() as u64) < number && seats > 1 {
                let drawn = seed::derive(seed, "opening", moves.len() as u64);
                step.legal_moves[(drawn % step.legal_moves.len() as u64) as usize].clone()
            } else {
                let news = &moves[std::mem::replace(told, moves.len())..];
                player.ask(turn(&step, news)).await.unwrap()
            };
            hash = seed::derive(hash, &r#move, number);
            moves.push(r#move.clone());
            let request = ApplyRequest { game: game.into(), state: step.state, r#move };
            step = rules.apply(request).await.unwrap().into_inner().step.unwrap();
        }
    }
    format!("{hash:016x}")
}

#[tokio::test]
async fn the_fingerprints_on_file_are_those_of_the_bots_as_they_play_now() {
    let games = channel().rules().list_games(ListGamesRequest::default()).await.unwrap();
    let mut lines = vec![format!("* random {}", fingerprint("connect4", 2, "random").await)];
    for game in games.into_inner().games {
        for bot in ["greedy", "best"] {
            let hash = fingerprint(&game.name, game.min_seats, bot).await;
            lines.push(format!("{} {bot} {hash}", game.name));
        }
    }
    let kept = std::fs::read_to_string(FILE).unwrap();
    let as_kept = |line: &String| {
        format!("{}\n", kept.lines().find(|it| it.starts_with(line)).unwrap_or(line))
    };
    let current: String = lines.iter().map(as_kept).collect();
    if std::env::var_os("UPDATE").is_some() {
        return std::fs::write(FILE, current).unwrap();
    }
    assert_eq!(kept, current, "a bot's play has changed: run this test again with UPDATE=1");
}

#[tokio::test]
async fn a_bots_content_hash_is_its_fingerprint_unless_it_plays_as_it_was_released() {
    let kept = std::fs::read_to_string(FILE).unwrap();
    assert!(!kept.is_empty());
    for line in kept.replace('*', "nim").lines() {
        let ([game, bot, expected] | [game, bot, _, expected @ "0.1.0"]) =
            line.split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("{line}");
        };
        let nodes = if bot == "best" { ",nodes=7" } else { "" };
        let request = GetBotRequest { bot: format!("builtin:{bot}{nodes}"), game: game.into() };
        let found = channel().player().get_bot(request).await.unwrap().into_inner();
        assert_eq!(found.content_hash, expected, "{line}");
    }
}
