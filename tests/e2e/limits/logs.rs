//! The limits on what a record keeps of a bot's logs, warnings and forfeit.

use agon_proto::v1::play_match_response::Event;
use agon_proto::v1::player::Source;
use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::*;
use agon_referee::{Players, Referee};
use agon_runtime::Services;
use tokio_stream::StreamExt;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status, Streaming};

use super::edge::{most, refuses_past, stops_at};
use super::{padded, wait};

/// Gives the answers of a whole match, each on its turn.
struct Script(Vec<PlayResponse>);

#[tonic::async_trait]
impl PlayerService for Script {
    type PlayStream = BoxStream<PlayResponse>;

    async fn play(
        &self,
        requests: Request<Streaming<PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let answers = self.0.clone();
        let answer = move |request: Result<PlayRequest, _>| match request.ok()?.event? {
            play_request::Event::Turn(turn) => Some(Ok(answers[turn.number as usize - 1].clone())),
            _ => None,
        };
        Ok(Response::new(Box::pin(requests.into_inner().filter_map(answer))))
    }

    async fn get_bot(&self, _: Request<GetBotRequest>) -> Result<Response<GetBotResponse>, Status> {
        Err(Status::unimplemented(""))
    }
}

/// A match on one long row of Connect Four, in which the first seat sends `extras` with its moves.
fn record(extras: impl IntoIterator<Item = PlayResponse>) -> Record {
    let extras: Vec<_> = extras.into_iter().flat_map(|it| [it, PlayResponse::default()]).collect();
    let max_moves = Some(extras.len() as u32);
    let answers = (1..).map(|column: u32| column.to_string()).zip(extras);
    let script = Script(answers.map(|(r#move, rest)| PlayResponse { r#move, ..rest }).collect());
    let bot = Services::default().player(script).channel();
    let players = Players::new(bot.clone(), bot.clone()).register("script", bot);
    let rules = Services::default().rules(agon_rules::Rules::default()).channel();
    let referee = Services::default().referee(Referee::new(rules, players)).channel();

    let source = Some(Source::Address("script".into()));
    let players =
        vec![Player { name: "ada".into(), source, untimed: true, ..Default::default() }; 2];
    let limits = Some(Limits { max_moves, ..Default::default() });
    let options = [("width".into(), "64".into()), ("height".into(), "1".into())].into();
    let opening = Some(Opening { options, ..Default::default() });
    let r#match =
        Some(Match { id: String::new(), game: "connect4".into(), players, limits, opening });
    let mut events = wait(referee.referee().play_match(PlayMatchRequest { r#match })).unwrap();
    loop {
        let event = wait(events.get_mut().message()).unwrap().unwrap().event;
        if let Some(Event::Record(record)) = event {
            return record;
        }
    }
}

/// Checks that `kept` gives back a text of `limit` bytes, and only the ends of a longer one.
#[track_caller]
fn loses_its_middle_past(limit: usize, kept: impl Fn(String) -> String) {
    let ends = stops_at(limit, |n| {
        let text = padded("first", n - 4) + "last";
        let kept = kept(text.clone());
        if kept == text { Ok(()) } else { Err(kept) }
    });
    assert!(ends.starts_with("first") && ends.ends_with("last"), "{ends}");
    assert!(ends.len() <= limit && ends.contains("bytes left out"), "{ends}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_moves_log_and_a_forfeits_evidence_are_kept_whole_up_to_their_limits() {
    loses_its_middle_past(most("Log kept for a move", 1), |log| {
        record([PlayResponse { log, ..Default::default() }]).moves.remove(0).log
    });
    let forfeit = |request, output| {
        let fault = Some(Fault::new(FaultKind::Crash, "it fell over"));
        let answer = PlayResponse { fault, request, output, ..Default::default() };
        record([answer]).moves.remove(0).forfeit.unwrap()
    };
    let limit = most("Kept of a forfeit's request, and of its output", 0);
    loses_its_middle_past(limit, |request| forfeit(request, String::new()).request);
    loses_its_middle_past(limit, |output| forfeit(String::new(), output).output);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_games_log_is_kept_up_to_the_limit_from_each_end() {
    let eighth = most("Log kept for a game", 0) / 8;
    // Which of 20 logs are lost, if the first and the last are so much longer than the rest.
    let lost = |first: usize, last: usize| {
        let mut logs = vec!["x".repeat(eighth); 20];
        logs[0] += &"x".repeat(first);
        logs[19] += &"x".repeat(last);
        let answers =
            logs.iter().map(|log| PlayResponse { log: log.clone(), ..Default::default() });
        let moves = record(answers).moves;
        (0..20).filter(|turn| moves[2 * turn].log != logs[*turn]).collect::<Vec<_>>()
    };
    assert_eq!(lost(0, 0), [8, 9, 10, 11]);
    assert_eq!(lost(1, 0), [7, 8, 9, 10, 11]);
    assert_eq!(lost(0, 1), [8, 9, 10, 11, 12]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_seats_warnings_are_kept_up_to_the_limit() {
    let limit = most("Warnings kept for a seat", 0);
    let warnings: Vec<_> = (0..=limit).map(|number| number.to_string()).collect();
    for at_once in [1, warnings.len()] {
        let answer = |some: &[String]| PlayResponse { warnings: some.into(), ..Default::default() };
        let kept = record(warnings.chunks(at_once).map(answer)).warnings;
        assert_eq!(kept.into_iter().map(|it| it.message).collect::<Vec<_>>(), warnings[..limit]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bots_own_values_are_kept_up_to_their_limits() {
    let answer = |count: usize, name: usize, bytes: usize| PlayResponse {
        values: (0..count).map(|it| (format!("{it:0name$}"), "x".repeat(bytes))).collect(),
        ..Default::default()
    };
    let are_kept = |answers: Vec<PlayResponse>| {
        let record = record(answers.clone());
        let kept = record.moves.iter().step_by(2).map(|made| &made.values);
        let is_whole = kept.eq(answers.iter().map(|answer| &answer.values));
        assert_eq!(is_whole, record.warnings.is_empty());
        if is_whole { Ok(()) } else { Err(record.warnings[0].message.clone()) }
    };
    let row = "Values kept for a move";
    refuses_past(row, 0, "not kept", |n| are_kept(vec![answer(n, 2, 1)]));
    refuses_past(row, 1, "not kept", |n| are_kept(vec![answer(1, n, 1)]));
    refuses_past(row, 2, "not kept", |n| are_kept(vec![answer(1, 1, n)]));

    // One of two seats has 32 moves of 16 values, and this many bytes for each value.
    let [all, added] = [0, 1].map(|place| most("Values kept for a game", place));
    stops_at(all / 2 / 32 / 16 - added - 2, |n| are_kept(vec![answer(16, 2, n); 32]));
}
