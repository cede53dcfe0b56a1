//! The Solver and Player services, through their generated clients.
#![allow(clippy::unwrap_used)]

mod analysis;
mod bots;
mod connect4;
mod connect4_book;
mod eleusis;
mod fingerprints;
mod limits;
mod solving;
mod zener;

use agon_proto::v1::solve_request::Position;
use agon_proto::v1::{Opening, SolveRequest, SolveResponse, Value};
use agon_runtime::{Channel, Services};
use agon_solver::Solver;
use tonic::Status;

fn channel() -> Channel {
    let solver = Solver::default();
    Services::default()
        .rules(agon_rules::Rules::default())
        .solver(solver.clone())
        .player(solver)
        .channel()
}

/// An opening from `key=value key=value` and a list of moves.
fn opening(options: &str, moves: &str) -> Opening {
    let pairs = options.split_whitespace().filter_map(|pair| pair.split_once('='));
    let options = pairs.map(|(key, value)| (key.into(), value.into())).collect();
    Opening { options, seed: 0, moves: vec![moves.into()] }
}

fn request(game: &str, options: &str, moves: &str) -> SolveRequest {
    let position = Some(Position::Opening(opening(options, moves)));
    SolveRequest { game: game.into(), position, ..SolveRequest::default() }
}

async fn answers(request: SolveRequest) -> Result<Vec<SolveResponse>, Status> {
    let mut stream = channel().solver().solve(request).await?.into_inner();
    let mut answers = Vec::new();
    while let Some(answer) = stream.message().await? {
        answers.push(answer);
    }
    Ok(answers)
}

async fn answer(request: SolveRequest) -> SolveResponse {
    answers(request).await.expect("a position").pop().expect("an answer")
}

async fn value(request: SolveRequest) -> Value {
    answer(request).await.value.expect("a value")
}

/// A file of reference results from outside the project.
fn conformance(name: &str) -> String {
    let path = format!("{}/../../../shared/conformance/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}
