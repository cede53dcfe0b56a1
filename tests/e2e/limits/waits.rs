//! How long a league waits for a match, an upload or a bot that has hung up, on a paused clock.

use agon_league::{League, Store};
use agon_proto::time::to_proto;
use agon_proto::v1::player::Source;
use agon_proto::v1::*;
use agon_referee::{Players, Referee};
use agon_runtime::{Channel, Services, Stop};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code;

use super::calls::player;
use super::edge::{figures, millis};
use crate::harness::Folder;

/// A league and a referee. The store is a file, since a paused clock does not wait for a socket.
async fn server(folder: &Folder) -> Services {
    let rules = Services::default().rules(agon_rules::Rules::default()).channel();
    let store = Store::open(&folder.path("agon.db")).await.unwrap();
    let league = League::new(store, rules.clone(), Stop::default());
    let services = league.services(Services::default()).player(league.dial_in_players());
    let solver = Services::default().player(agon_solver::Solver::default()).channel();
    let referee = Referee::new(rules, Players::new(solver.clone(), solver));
    services.clone().referee(referee.with_league(services.channel()))
}

#[tokio::test(start_paused = true)]
async fn a_worker_waits_for_a_lease_as_long_as_it_asks_up_to_the_limit() {
    let ([most], folder) = (figures("The wait for a lease"), Folder::new());
    let league = server(&folder).await.channel();
    for asked in [most.value - 1, most.value, most.value + 1] {
        let (wait, wanted) = (Some(to_proto(millis(asked))), millis(asked.min(most.value)));
        let began = Instant::now();
        let request = LeaseMatchRequest { worker: "w".into(), wait, ..Default::default() };
        assert_eq!(league.league().lease_match(request).await.unwrap().into_inner().lease, None);
        assert_eq!(began.elapsed(), wanted);
        let request = LeaseCheckRequest { wait, ..Default::default() };
        league.submission().lease_check(request).await.unwrap();
        assert_eq!(began.elapsed(), 2 * wanted);
    }
}

#[tokio::test(start_paused = true)]
async fn an_upload_has_only_so_long_to_arrive() {
    let ([_, most], folder) = (figures("Time to answer a call or open a stream"), Folder::new());
    let server = server(&folder).await;
    let upload = async |time| {
        let late = tokio_stream::once(()).then(move |()| async move {
            sleep(millis(time)).await;
            UploadBundleRequest {
                file_name: "bot.py".into(),
                run: String::new(),
                chunk: b"pass".into(),
            }
        });
        server.visitor_channel().submission().upload_bundle(late).await
    };
    // The time runs on while the league stores it.
    upload(most.value - 1).await.unwrap();
    assert_eq!(upload(most.value + 1).await.unwrap_err().code(), Code::DeadlineExceeded);
}

/// Dials in as `ada`, hangs up on the turn for each of these times, and then answers it.
async fn dial_in(league: Channel, breaks: Vec<usize>) {
    for away in breaks.into_iter().map(Some).chain([None]) {
        let (say, said) = mpsc::unbounded_channel();
        let say = move |event| say.send(JoinRequest { event: Some(event) }).unwrap();
        say(join_request::Event::Hello(Hello {
            name: "ada".into(),
            game: "connect4".into(),
            heartbeats: false,
        }));
        let line = league.dial_in().join(UnboundedReceiverStream::new(said)).await;
        let mut told = line.unwrap().into_inner().map(|it| it.unwrap().event);
        told.any(|event| matches!(event, Some(join_response::Event::Turn(_)))).await;
        let Some(away) = away else {
            let answer = PlayResponse { r#move: "4".into(), ..Default::default() };
            say(join_request::Event::Answer(answer));
            told.next().await;
            return;
        };
        drop((say, told));
        sleep(millis(away)).await;
    }
}

/// The fault, if any, in a match of one move by a bot that takes these breaks.
async fn fault(breaks: Vec<usize>) -> Option<Fault> {
    let folder = Folder::new();
    let server = server(&folder).await.channel();
    let bot = tokio::spawn(dial_in(server.clone(), breaks));
    let ada = Player { source: Some(Source::DialIn("ada".into())), ..player("ada") };
    let limits = Some(Limits { max_moves: Some(1), ..Default::default() });
    let players = vec![ada, player("bob")];
    let spec = Match { game: "connect4".into(), players, limits, ..Default::default() };
    let events = server.referee().play_match(PlayMatchRequest { r#match: Some(spec) }).await;
    let last = events.unwrap().into_inner().fold(None, |_, it| it.unwrap().event).await;
    bot.abort();
    let Some(play_match_response::Event::Record(record)) = last else { panic!("{last:?}") };
    record.moves[0].forfeit.clone()?.fault
}

#[tokio::test(start_paused = true)]
async fn a_dial_in_bot_may_hang_up_only_so_often_and_for_so_long() {
    let [count, time] = figures("A dial-in bot's breaks in a match").map(|it| it.value);
    let (too_often, too_long) = (format!("{count} times"), format!("over {:?}", millis(time)));
    for breaks in [vec![1; count], vec![time - 1], vec![(time - 1) / count; count]] {
        assert_eq!(fault(breaks.clone()).await, None, "{breaks:?}");
    }
    for (breaks, cause) in [
        (vec![1; count + 1], &too_often),
        (vec![time + 1], &too_long),
        // The referee looks four times a second, and gives a bot the benefit of the doubt.
        (vec![time / 2, time / 2 + 251], &too_long),
    ] {
        let fault = fault(breaks).await.expect(cause);
        assert!(
            fault.kind() == FaultKind::Disconnect && fault.message.contains(cause),
            "{fault:?}"
        );
    }
}
