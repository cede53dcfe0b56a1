//! The built-in bots.

use std::collections::HashSet;

use agon_proto::seed;
use agon_proto::v1::play_request::Event;
use agon_proto::v1::{
    ApplyRequest, GetBotRequest, PlayRequest, PlayResponse, PublicMove, ReplayRequest, Start, Step,
    Turn,
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status, Streaming};

use crate::{channel, opening};

const BEST: &str = "builtin:best,nodes=20000";

pub struct Seat {
    events: mpsc::UnboundedSender<PlayRequest>,
    answers: Streaming<PlayResponse>,
}

impl Seat {
    pub async fn take(game: &str, bot: &str, seed: u64) -> Self {
        let (events, receiver) = mpsc::unbounded_channel();
        let start = Start { game: game.into(), bot: bot.into(), seed, ..Start::default() };
        events.send(PlayRequest { event: Some(Event::Start(start)) }).expect("a stream");
        let answers = channel().player().play(UnboundedReceiverStream::new(receiver)).await;
        Self { events, answers: answers.expect("a stream").into_inner() }
    }

    pub async fn ask(&mut self, turn: Turn) -> Result<String, Status> {
        drop(self.events.send(PlayRequest { event: Some(Event::Turn(turn)) }));
        let answer = self.answers.message().await?.expect("an answer");
        assert!(answer.elapsed.is_some());
        Ok(answer.r#move)
    }
}

pub async fn step(game: &str, options: &str, moves: &str) -> Step {
    let request = ReplayRequest {
        game: game.into(),
        opening: Some(opening(options, moves)),
        ..Default::default()
    };
    channel().rules().replay(request).await.expect("legal moves").into_inner().step.expect("a step")
}

pub fn turn(step: &Step, moves: &[String]) -> Turn {
    let moves = moves.iter().map(|made| PublicMove { seat: 0, r#move: made.clone() }).collect();
    Turn {
        view: step.view.clone(),
        legal_moves: step.legal_moves.clone(),
        moves,
        ..Turn::default()
    }
}

/// The moves of a match of at most 400, of which the first few are `forced` at random, and
/// the first seat's score if it ended.
async fn play(game: &str, bots: [&str; 2], seed: u64, forced: usize) -> (Vec<String>, Option<f64>) {
    let mut seats = [Seat::take(game, bots[0], seed).await, Seat::take(game, bots[1], !seed).await];
    let (mut step, mut moves, mut told) = (step(game, "", "").await, Vec::new(), [0, 0]);
    let mut rules = channel().rules();
    while step.outcome.is_none() && moves.len() < 400 {
        let seat = step.seat as usize;
        let mut turn = turn(&step, &moves[told[seat]..]);
        if moves.len() < forced {
            // Left to themselves, two bots that think would play much the same game every time.
            let index =
                seed::derive(seed, "opening", moves.len() as u64) as usize % turn.legal_moves.len();
            turn.legal_moves = vec![turn.legal_moves.swap_remove(index)];
        }
        let chosen = seats[seat].ask(turn).await.expect("a move");
        told[seat] = moves.len();
        moves.push(chosen.clone());
        let request = ApplyRequest { game: game.into(), state: step.state, r#move: chosen };
        step = rules.apply(request).await.expect("a legal move").into_inner().step.expect("a step");
    }
    (moves, step.outcome.map(|outcome| outcome.seats[0].score))
}

#[tokio::test]
async fn each_bot_wins_most_games_against_the_one_below_it() {
    for game in ["zener", "connect4"] {
        for [strong, weak] in [[BEST, "builtin:greedy"], ["builtin:greedy", "builtin:random"]] {
            let mut wins = 0;
            for seed in 0..8 {
                wins += u32::from(play(game, [strong, weak], seed, 2).await.1 == Some(1.0));
                wins += u32::from(play(game, [weak, strong], seed, 2).await.1 == Some(0.0));
            }
            assert!(wins > 8, "{strong} won {wins} of 16 games of {game} against {weak}");
        }
    }
}

#[tokio::test]
async fn best_wins_connect4_when_it_moves_first() {
    // About a second's work for each move.
    const THOROUGH: &str = "builtin:best,nodes=2000000";
    for opponent in ["builtin:random", "builtin:greedy", BEST, THOROUGH] {
        for seed in 0..2 {
            let (moves, score) = play("connect4", [THOROUGH, opponent], seed, 0).await;
            assert_eq!(score, Some(1.0), "against {opponent}: {}", moves.concat());
        }
    }
}

#[tokio::test]
async fn the_seed_decides_a_match_and_breaks_ties() {
    for game in ["zener", "connect4"] {
        for bots in [[BEST, "builtin:greedy"], ["builtin:random"; 2]] {
            assert_eq!(play(game, bots, 1, 2).await, play(game, bots, 1, 2).await);
        }
    }
    let mut choices = HashSet::new();
    for seed in 0..16 {
        // The two sides of a symmetrical board are worth the same.
        let turn = turn(&step("connect4", "width=6", "").await, &[]);
        choices
            .insert(Seat::take("connect4", "builtin:greedy", seed).await.ask(turn).await.unwrap());
    }
    assert_eq!(choices, ["3".to_owned(), "4".to_owned()].into());
}

#[tokio::test]
async fn a_bot_never_passes_over_an_immediate_win() {
    for bot in ["builtin:greedy", "builtin:best,nodes=1", "builtin:best,think=1ns", "", BEST] {
        for (options, moves, win) in [
            ("", "121212", "1"),
            ("", "1727175", "7"),
            ("width=64 height=64", "64 1 63 1 62 1", "61"),
        ] {
            let turn = turn(&step("connect4", options, moves).await, &[]);
            assert_eq!(Seat::take("connect4", bot, 0).await.ask(turn).await.unwrap(), win, "{bot}");
        }
    }
}

#[tokio::test]
async fn a_bot_keeps_to_the_moves_that_it_is_offered() {
    let turn = Turn {
        legal_moves: vec!["5".into(), "6".into()],
        ..turn(&step("connect4", "", "121212").await, &[])
    };
    let chosen = Seat::take("connect4", BEST, 0).await.ask(turn.clone()).await.unwrap();
    assert!(turn.legal_moves.contains(&chosen));
}

#[tokio::test]
async fn a_bot_that_is_ahead_does_not_go_back_to_an_earlier_position() {
    let ahead = "circle-n circle-w wave-w wave-n circle-n circle-e star-e star-n";
    let fresh = turn(&step("zener", "", ahead).await, &[]);
    let liked = Seat::take("zener", "builtin:greedy", 0).await.ask(fresh.clone()).await.unwrap();

    // The same seat, but it has already been shown the position that its favourite move leads to.
    let mut seat = Seat::take("zener", "builtin:greedy", 0).await;
    seat.ask(turn(&step("zener", "", &format!("{ahead} {liked}")).await, &[])).await.unwrap();
    assert_ne!(seat.ask(fresh).await.unwrap(), liked);
}

#[tokio::test]
async fn only_random_plays_a_game_that_agon_does_not_know() {
    let turn = Turn { legal_moves: vec!["take-1".into()], ..Turn::default() };
    assert_eq!(
        Seat::take("nim", "builtin:random", 0).await.ask(turn.clone()).await.unwrap(),
        "take-1"
    );
    let status = Seat::take("nim", "builtin:best", 0).await.ask(turn).await.unwrap_err();
    assert!(status.code() == Code::NotFound && status.message().contains("only builtin:random"));
    let status =
        Seat::take("nim", "builtin:random", 0).await.ask(Turn::default()).await.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_misnamed_bot_or_parameter_is_refused_with_advice() {
    let get = async |bot: &str| {
        channel().player().get_bot(GetBotRequest { bot: bot.into(), game: "zener".into() }).await
    };
    get("builtin:best,think=1s,nodes=5").await.unwrap();
    for (bot, code, advice) in [
        ("builtin:gredy", Code::NotFound, "did you mean \"greedy\""),
        ("builtin:", Code::NotFound, "choose from random"),
        ("builtin:best,thnk=1s", Code::InvalidArgument, "did you mean \"think\""),
        ("builtin:best,think=200", Code::InvalidArgument, "such as 200ms"),
        ("builtin:best,nodes=0", Code::InvalidArgument, "from 1"),
        ("builtin:best,threads=0", Code::InvalidArgument, "from 1"),
        ("builtin:random,think=1s", Code::InvalidArgument, "only builtin:best"),
    ] {
        let status = get(bot).await.unwrap_err();
        assert!(status.code() == code && status.message().contains(advice), "{status}");
    }
}

#[tokio::test]
async fn a_search_that_overruns_is_charged_only_the_time_that_it_was_given() {
    for game in ["connect4", "zener"] {
        // No machine is fast enough for this, so it stands for any that is too busy.
        let limit = std::time::Duration::from_nanos(20);
        let time_left = Some(agon_proto::time::to_proto(limit));
        let turn = Turn { time_left, ..turn(&step(game, "", "").await, &[]) };
        let mut seat = Seat::take(game, "builtin:best", 1).await;
        seat.events.send(PlayRequest { event: Some(Event::Turn(turn)) }).expect("a stream");
        let answer = seat.answers.message().await.expect("a stream").expect("an answer");
        assert_eq!(answer.elapsed.map(agon_proto::time::from_proto), Some(limit / 2), "{game}");
    }
}
