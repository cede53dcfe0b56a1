//! The limits that a league with tokens sets on its users.

use std::time::Duration;

use agon_proto::time::to_proto;
use agon_proto::v1::*;
use agon_runtime::Channel;
use tokio_stream::StreamExt;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::calls::{plays, sized};
use super::{called, each_holds, padded, ran};
use crate::arena::{ADMIN, Arena};

fn millis(count: usize) -> Option<prost_types::Duration> {
    Some(to_proto(Duration::from_millis(count as u64)))
}

/// A call that was read, and named nothing that the server has.
fn was_read<T>(answer: Result<T, Status>) -> Result<(), Status> {
    answer.err().filter(|status| status.code() != Code::NotFound).map_or(Ok(()), Err)
}

/// Uploads a script, and returns its digest.
async fn upload(user: &Channel, run: String) -> Result<String, Status> {
    let request = UploadBundleRequest { file_name: "bot.py".into(), run, chunk: b"pass".into() };
    Ok(user.submission().upload_bundle(tokio_stream::once(request)).await?.into_inner().digest)
}

async fn check(user: &Channel, request: CheckBotRequest) -> Result<(), Status> {
    let (name, digest) = ("bot".into(), upload(user, String::new()).await?);
    let request = CheckBotRequest { name, game: "connect4".into(), digest, ..request };
    user.submission().check_bot(request).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn messages_and_a_users_matches_hold_to_their_limits() {
    let arena = Arena::new("league rules referee");
    let (admin, ada) = (arena.channel(ADMIN), arena.channel(&arena.token("ada", "viewer")));
    let sends = |caller: &Channel, n| {
        let request = sized(n, |game| GetGameRequest { game });
        called(async { was_read(caller.rules().get_game(request).await) })
    };
    let asks = |limits| plays(&ada, String::new(), limits);
    let clocked = |base, increment| {
        let clock = Some(Clock { base: millis(base), increment: millis(increment) });
        asks(Limits { clock, ..Default::default() })
    };
    let (a_move, denied) =
        ("A move's time, or an increment, in a user's match", "PermissionDenied");
    each_holds(&[
        ("A message from an admin or a worker", "ResourceExhausted", &|n| sends(&admin, n)),
        ("A message from a user", "ResourceExhausted", &|n| sends(&ada, n)),
        ("A health check's message", "ResourceExhausted", &|n| {
            let request = sized(n, |service| HealthCheckRequest { service });
            called(async { was_read(HealthClient::new(arena.channel("")).check(request).await) })
        }),
        (a_move, denied, &|n| asks(Limits { move_time: millis(n), ..Default::default() })),
        (a_move, denied, &|n| clocked(60_000, n)),
        ("The clock in a user's match", denied, &|n| clocked(n, 0)),
        ("Memory in a user's match", denied, &|n| {
            asks(Limits { memory_bytes: n as u64, ..Default::default() })
        }),
    ]);
}

#[tokio::test(flavor = "multi_thread")]
async fn names_and_lines_hold_to_their_limits() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let user = |name: &str| arena.channel(&arena.token(name, "entrant"));
    let ada = user("ada");
    let enter = async |user: &Channel, name, content_hash| {
        let request = EnterLadderRequest {
            name,
            game: "connect4".into(),
            content_hash,
            ..Default::default()
        };
        user.dial_in().enter_ladder(request).await
    };
    let lines = std::cell::RefCell::new(Vec::new());
    each_holds(&[
        ("A token's name", "name", &|n| {
            ran(arena.admin.agon(&format!("token create {}", "a".repeat(n))))
        }),
        ("An uploaded or dial-in bot's name", "InvalidArgument", &|n| {
            called(enter(&ada, "b".repeat(n), String::new()))
        }),
        ("A content hash", "InvalidArgument", &|n| {
            called(enter(&ada, "ada".into(), "0".repeat(n)))
        }),
        ("A user's bots", "FailedPrecondition", &|n| {
            let owner = user(&format!("owner-{n}"));
            (0..n).try_for_each(|bot| called(enter(&owner, format!("{n}-{bot}"), String::new())))
        }),
        ("A dial-in bot's connections at one replica", "ResourceExhausted", &|n| {
            let mut lines = lines.borrow_mut();
            (lines.len()..n).try_for_each(|_| {
                let hello =
                    Hello { name: "ada".into(), game: "connect4".into(), heartbeats: false };
                let hello = JoinRequest { event: Some(join_request::Event::Hello(hello)) };
                let said = tokio_stream::once(hello).chain(tokio_stream::pending());
                called(async { ada.dial_in().join(said).await.map(|line| lines.push(line)) })
            })
        }),
    ]);
}

#[tokio::test(flavor = "multi_thread")]
async fn uploads_and_checks_hold_to_their_limits() {
    let arena = Arena::new("league");
    let user = |name: &str| arena.channel(&arena.token(name, "entrant"));
    let (admin, ada) = (arena.channel(ADMIN), user("ada"));
    let limited = |limits| {
        called(check(&ada, CheckBotRequest { limits: Some(limits), ..Default::default() }))
    };
    each_holds(&[
        ("How to run a bundle", "InvalidArgument", &|n| {
            called(upload(&ada, format!("python3 bot.py {}", "x".repeat(n - 15))))
        }),
        ("A move's time in a user's check", "InvalidArgument", &|n| {
            limited(Limits { move_time: millis(n), ..Default::default() })
        }),
        ("Memory in a user's check", "InvalidArgument", &|n| {
            limited(Limits { memory_bytes: n as u64, ..Default::default() })
        }),
        ("A check's options", "InvalidArgument", &|n| {
            // Each option counts for four bytes more than its name and value.
            let options = [("width".into(), padded("7", n - "width".len() - 4))].into();
            called(check(&ada, CheckBotRequest { options, ..Default::default() }))
        }),
        ("A user's checks waiting", "ResourceExhausted", &|n| {
            let owner = user(&format!("owner-{n}"));
            (0..n).try_for_each(|_| called(check(&owner, CheckBotRequest::default())))
        }),
        ("An `agon.toml`", "agon.toml", &|n| {
            arena.admin.write("ada/bot.py", "pass");
            arena.admin.write("ada/agon.toml", padded("run = 'python3 bot.py'\n#", n));
            let script = "tar -cf ada.tar -C ada bot.py agon.toml";
            assert!(arena.admin.shell(script).status().unwrap().success());
            let chunk = std::fs::read(arena.admin.path("ada.tar")).unwrap();
            let request =
                UploadBundleRequest { file_name: "ada.tar".into(), run: String::new(), chunk };
            called(admin.submission().upload_bundle(tokio_stream::once(request)))
        }),
    ]);
}
