//! Who may do what, on a league with TLS and tokens.

use std::net::TcpListener;

use agon_proto::v1::player::Source;
use agon_proto::v1::*;
use agon_runtime::Channel;
use prost::Message;
use tonic::{Code, Request};

use crate::arena::{ADMIN, Arena, TLS, with_certificates};
use crate::harness::Folder;

/// What each role may call. Any other method, such as a new one, is for admins alone.
const VIEWER: &str = "RulesService/ SolverService/ RefereeService/ /Get /List /Watch";
const NOT_VIEWER: &str = "PlayerService/GetBot AccessService/ListTokens /EndSession";
const ENTRANT: &str = "/RetireEntrant /UploadBundle /SubmitBot /CheckBot /Join /EnterLadder \
    /CreateChallenge";
const WORKER: &str = "/Lease /Renew /Report /ReleaseLeases /FetchBundle /StoreBuild /PublishMatch \
    /SaveAnalysis /EndSession PlayerService/ GatewayService/";

fn methods() -> Vec<String> {
    let contract = prost_types::FileDescriptorSet::decode(agon_proto::DESCRIPTORS).unwrap();
    let services = contract.file.iter().flat_map(|file| &file.service);
    let path = |service: &str, method: &str| format!("/agon.v1.{service}/{method}");
    services
        .flat_map(|it| it.method.iter().map(move |method| path(it.name(), method.name())))
        .collect()
}

/// How a method answers an empty message.
async fn call(channel: &Channel, path: &str) -> Code {
    let mut client = tonic::client::Grpc::new(channel.clone());
    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    let answer =
        client.streaming(Request::new(tokio_stream::once(())), path.parse().unwrap(), codec);
    answer.await.map_or_else(|status| status.code(), |_| Code::Ok)
}

#[tokio::test]
async fn every_method_refuses_a_missing_wrong_revoked_or_lesser_token() {
    let arena = Arena::new("");
    let revoked = arena.token("gone", "admin");
    arena.admin.agon("token revoke --name gone").ok();
    let strangers = ["", "no-such-token", &revoked].map(|token| arena.channel(token));
    let roles = ["viewer", "entrant", "worker", "admin"]
        .map(|it| (it, arena.channel(&arena.token(it, it))));
    // The code that it takes stands in for a token.
    for path in methods().into_iter().filter(|path| !path.ends_with("/RedeemSignInCode")) {
        for stranger in &strangers {
            assert_eq!(call(stranger, &path).await, Code::Unauthenticated, "{path}");
        }
        let is_in = |list: &str| list.split_whitespace().any(|part| path.contains(part));
        for (role, channel) in &roles {
            let may = is_in(VIEWER) && !is_in(NOT_VIEWER)
                || *role == "entrant" && is_in(ENTRANT)
                || *role == "worker" && is_in(WORKER)
                || *role == "admin";
            let code = call(channel, &path).await;
            assert_eq!(code == Code::PermissionDenied, !may, "{role} {path} {code:?}");
            assert_ne!(code, Code::Unauthenticated, "{role} {path}");
        }
    }
}

#[tokio::test]
async fn a_service_elsewhere_asks_the_league_and_a_revoked_tokens_stream_ends() {
    let arena = Arena::new("league");
    let folder = arena.user("solver", "worker");
    let (_solver, url) = folder.serve(&format!("solver {TLS}"));
    let (solver, token) = (Channel::to(&url).unwrap(), arena.token("ada", "viewer"));
    let solve = "/agon.v1.SolverService/Solve";
    assert_eq!(call(&solver, solve).await, Code::Unauthenticated);
    assert_eq!(call(&solver.with_token(&token).unwrap(), solve).await, Code::NotFound);

    arena.admin.agon("tournament connect4 builtin:random builtin:greedy --detach").ok();
    let watch =
        arena.channel(&token).league().watch_tournament(WatchTournamentRequest::default()).await;
    let mut news = watch.unwrap().into_inner();
    news.message().await.unwrap();
    arena.admin.agon("token revoke --name ada").ok();
    assert_eq!(news.message().await.unwrap_err().code(), Code::Unauthenticated);
}

#[test]
fn tokens_are_kept_hashed_and_the_last_admins_cannot_be_revoked() {
    let arena = Arena::new("league");
    let ada = arena.user("ada", "entrant");
    assert!(ada.agon("token whoami").ok().contains("entrant"));
    ada.agon("token create eve --role admin").fails(2, "needs the role admin");
    arena.admin.agon("token revoke 1").fails(2, "the last admin's");
    let listed = arena.admin.agon("token list --json").ok();
    let files = std::fs::read_dir(arena.home.path("")).unwrap();
    let kept: Vec<u8> = files.flat_map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    for secret in [ADMIN, &ada.1.last().unwrap().1] {
        assert!(!listed.contains(secret) && !String::from_utf8_lossy(&kept).contains(secret));
    }
    assert!(listed.contains("ada"));
}

#[test]
fn a_client_is_told_what_is_wrong_with_its_tls() {
    let arena = Arena::new("league");
    let distrustful = Folder::new().with("AGON_TOKEN", ADMIN);
    distrustful.agon(&format!("list --server {}", arena.url)).fails(1, "--tls-ca");
    let plain = arena.url.replace("grpcs", "grpc");
    distrustful.agon(&format!("list --server {plain}")).fails(2, "grpcs://");
    with_certificates()
        .agon("serve --tls-cert cert.pem --tls-key ca.pem")
        .fails(2, "no private key");
}

#[tokio::test]
async fn only_an_admin_has_an_address_dialled_or_learns_it() {
    let arena = Arena::new("");
    let trap = TcpListener::bind("127.0.0.1:0").unwrap();
    trap.set_nonblocking(true).unwrap();
    let address = format!("grpc://{}", trap.local_addr().unwrap());
    let player = Player {
        name: "far".into(),
        source: Some(Source::Address(address.clone())),
        ..Default::default()
    };
    let spec = Match { game: "connect4".into(), players: vec![player; 2], ..Match::default() };
    for role in ["viewer", "entrant", "worker"] {
        let request = PlayMatchRequest { r#match: Some(spec.clone()) };
        let refused = arena.channel(&arena.token(role, role)).referee().play_match(request).await;
        assert_eq!(refused.unwrap_err().code(), Code::PermissionDenied);
    }
    assert!(trap.accept().is_err());

    arena.admin.agon(&format!("tournament connect4 far={address} --format ladder --detach")).ok();
    for (token, is_told) in [(ADMIN.into(), true), (arena.token("ada", "entrant"), false)] {
        let seen =
            arena.channel(&token).league().get_tournament(GetTournamentRequest::default()).await;
        assert_eq!(format!("{:?}", seen.unwrap()).contains(&address), is_told);
    }
}

#[tokio::test]
async fn an_entrants_rate_streams_and_messages_are_limited_and_an_admins_are_not() {
    let arena = Arena::new("league rules --max-rate 1 --max-streams 2");
    arena.admin.agon("tournament connect4 builtin:random builtin:greedy --detach").ok();
    let [ada, bob, cy] =
        ["ada", "bob", "cy"].map(|name| arena.channel(&arena.token(name, "entrant")));
    let admin = arena.channel(ADMIN);
    for (caller, is_limited) in [(&ada, true), (&admin, false)] {
        let mut codes = Vec::new();
        for _ in 0..300 {
            codes.push(call(caller, "/agon.v1.SubmissionService/CheckBot").await);
        }
        assert_eq!(codes[..10], [Code::InvalidArgument; 10]);
        assert_eq!(codes.contains(&Code::ResourceExhausted), is_limited);
    }

    let watch = async || bob.league().watch_tournament(WatchTournamentRequest::default()).await;
    let _open = (watch().await.unwrap(), watch().await.unwrap());
    assert!(watch().await.unwrap_err().message().contains("2 calls open"));

    let large = GetGameRequest { game: "g".repeat(5 << 20) };
    assert_eq!(
        cy.rules().get_game(large.clone()).await.unwrap_err().code(),
        Code::ResourceExhausted
    );
    assert_eq!(admin.rules().get_game(large).await.unwrap_err().code(), Code::NotFound);
}
