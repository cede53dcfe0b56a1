//! The limits of a server's sockets, and on the size of what it is asked and answers.

use agon_proto::v1::*;
use agon_runtime::Channel;
use prost::Message;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Status, Streaming};

use super::calls::player;
use super::edge::{figures, holds, millis, refuses};
use super::zener_moves;
use crate::arena::{ADMIN, Arena};
use crate::harness::Folder;

/// Both halves of a stream, which stays open until they are dropped.
type Open = (mpsc::Sender<()>, Streaming<()>);

async fn open(caller: Channel) -> Result<Open, Status> {
    let path = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo".parse().unwrap();
    let ((say, said), codec) = (mpsc::channel(1), tonic_prost::ProstCodec::<(), ()>::default());
    let request = Request::new(ReceiverStream::new(said));
    Ok((say, tonic::client::Grpc::new(caller).streaming(request, path, codec).await?.into_inner()))
}

async fn open_many(caller: &Channel, count: usize) -> Vec<Open> {
    let opening: JoinSet<_> = (0..count).map(|_| open(caller.clone())).collect();
    opening.join_all().await.into_iter().map(Result::unwrap).collect()
}

#[tokio::test]
async fn a_user_and_a_connection_each_have_only_so_many_calls_open() {
    let arena = Arena::new("league --max-rate 1000000 --connection-age 1h");
    let [most] = figures("A user's open calls and streams");
    let ada = arena.channel(&arena.token("ada", "viewer"));
    let _streams = open_many(&ada, most.value).await;
    refuses(&open(ada).await.unwrap_err(), Code::ResourceExhausted, &most);

    let ([most], admin) = (figures("Open calls on one connection"), arena.channel(ADMIN));
    let mut streams = open_many(&admin, most.value).await;
    let mut held_back = tokio::spawn(open(admin));
    open(arena.channel(ADMIN)).await.unwrap();
    assert!(timeout(millis(200), &mut held_back).await.is_err());
    streams.pop();
    held_back.await.unwrap().unwrap();
}

/// The default is more than the descriptors that a test can count on.
#[tokio::test]
async fn a_server_takes_so_many_connections_and_half_from_one_address() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    let folder = Folder::new();
    folder.serve("rules --max-connections 1000000");
    folder.agon("serve rules --max-connections 1000001").fails(2, "1000000");
    for hosts in [&[1, 1, 1][..], &[1, 1, 2, 3, 4]] {
        let (_server, url) = folder.serve("rules --max-connections 4");
        let (address, mut kept) = (url.trim_start_matches("grpc://").parse().unwrap(), Vec::new());
        for host in hosts {
            let socket = tokio::net::TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, *host], 0).into()).unwrap();
            let mut socket = BufReader::new(socket.connect(address).await.unwrap());
            let call = "POST /agon.v1.RulesService/ListGames HTTP/1.1\r\nhost: localhost\r\n\
                        content-type: application/grpc-web\r\ncontent-length: 5\r\n\r\n\0\0\0\0\0";
            socket.write_all(call.as_bytes()).await.unwrap();
            let mut head = String::new();
            while socket.read_line(&mut head).await.unwrap() > "\r\n".len() {}
            kept.push(socket);
            assert!(head.starts_with("HTTP/1.1 200"), "{head}");
            assert_eq!(head.contains("grpc-status: 8"), kept.len() == hosts.len(), "{head}");
        }
    }
}

async fn replay(rules: &Channel, moves: Vec<String>) -> Result<ReplayResponse, Status> {
    let opening = Some(Opening { moves, ..Default::default() });
    let request = ReplayRequest {
        game: "zener".into(),
        opening,
        seats: 0,
        each_step: true,
        ..Default::default()
    };
    Ok(rules.rules().replay(request).await?.into_inner())
}

#[tokio::test]
async fn a_requests_lists_hold_only_so_many_items() {
    let (_server, url) = Folder::new().serve("rules");
    let (rules, [most]) =
        (Channel::to(&url).unwrap(), figures("Items in a request's lists and maps"));
    let blanks = async |count| replay(&rules, vec![String::new(); count]).await;
    holds(&most, Code::InvalidArgument, blanks).await;
}

#[tokio::test]
async fn a_replay_gives_its_earlier_steps_while_they_fit() {
    let (_server, url) = Folder::new().serve("rules");
    let (rules, [most]) = (Channel::to(&url).unwrap(), figures("Earlier steps from `Replay`"));
    // The moves go round in a circle, and so do the steps after the first.
    let steps = replay(&rules, zener_moves(9)).await.unwrap().earlier_steps;
    let mut room = Some(most.value);
    let fitting = steps[..1].iter().chain(steps[1..].iter().cycle()).map_while(|step| {
        room = room?.checked_sub(step.encoded_len());
        room
    });
    let moves = fitting.count();
    assert_eq!(replay(&rules, zener_moves(moves)).await.unwrap().earlier_steps.len(), moves);
    let past = replay(&rules, zener_moves(moves + 1)).await.unwrap();
    assert!(past.earlier_steps.is_empty() && past.step.is_some());
}

#[tokio::test]
async fn a_long_error_loses_its_middle_and_still_arrives() {
    let [most] = figures("An error's text");
    let folder = Folder::new();
    let (_server, url) = folder.serve("league");
    let mut league = Channel::to(&url).unwrap().league();
    let entrants =
        ["ada", "bob"].map(|it| Entrant { player: Some(player(it)), ..Default::default() });
    let spec = Some(TournamentSpec { game: "connect4".into(), ..Default::default() });
    let request = CreateTournamentRequest { spec, entrants: entrants.into(), ..Default::default() };
    league.create_tournament(request).await.unwrap();

    let mut error = async |length| {
        let request = GetTournamentRequest { tournament_id: "x".repeat(length) };
        league.get_tournament(request).await.unwrap_err().message().to_owned()
    };
    let fits = most.value + 1 - error(1).await.len();
    assert_eq!(error(fits).await.len(), most.value);
    for length in [fits + 1, 1 << 20] {
        let cut = error(length).await;
        assert!(cut.len() <= most.value && cut.contains("left out"), "{cut}");
        assert!(cut.starts_with("there is no") && cut.ends_with("the latest is 1"), "{cut}");
    }

    // The details name what was asked for, too.
    let (tournament_id, name) = ("0".repeat(1 << 20) + "1", "ada".into());
    let refusal = league.retire_entrant(RetireEntrantRequest { tournament_id, name }).await;
    assert_eq!(refusal.unwrap_err().code(), Code::FailedPrecondition);
}
