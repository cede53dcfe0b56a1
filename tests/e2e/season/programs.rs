//! What programs rely on: pages as JSON, calls that can be repeated, and a store that is damaged.

use std::fs;

use agon_proto::v1::player::Source;
use agon_proto::v1::*;
use serde_json::Value;
use tonic::Code;

use super::submit;
use crate::arena::{ADMIN, Arena};
use crate::harness::{Folder, Process};
use crate::web::http::send;

#[test]
fn each_page_of_results_answers_as_json_with_the_command_lines_keys_and_roles() {
    let home = Folder::new().with("AGON_ADMIN_TOKEN", ADMIN);
    home.write("ada.py", crate::uploads::bot("print('dear diary', file=sys.stderr)"));
    home.agon("tournament connect4 ada.py builtin:random --max-moves 2 --move-time 1m").ok();
    home.agon("tournament connect4 a=builtin:random b=builtin:greedy c=builtin:random --rounds 20")
        .ok();
    home.agon("disqualify 2 c").ok();
    let (server, url) = home.serve("league web");
    let (site, admin) =
        (server.address(1), Folder::new().with("AGON_SERVER", &url).with("AGON_TOKEN", ADMIN));
    submit(&admin, "staff", 1).ok();
    let ask = |token: &str, path: &str| {
        send("GET", &format!("{site}{path}"), &[("authorization", &format!("Bearer {token}"))], b"")
    };
    let get =
        |token: &str, path: &str| serde_json::from_str::<Value>(&ask(token, path).text()).unwrap();

    for token in [ADMIN.into(), admin.agon("token create eve --role viewer").ok().trim().to_owned()]
    {
        let user = Folder::new().with("AGON_SERVER", &url).with("AGON_TOKEN", &token);
        for (path, command) in [
            ("/tournaments.json", "list"),
            ("/tournaments/2.json", "standings 2"),
            ("/tournaments/1/crosstable.json", "standings 1 --crosstable"),
            ("/games/1-1.json", "replay 1-1"),
            ("/submissions.json", "submissions"),
            ("/submissions/1.json", "submissions 1"),
            ("/queue.json", "queue"),
        ] {
            assert_eq!(get(&token, path), user.agon(&format!("{command} --json")).json(), "{path}");
        }
        assert_eq!(
            get(&token, "/games/1-1.json").to_string().contains("dear diary"),
            token == ADMIN
        );
    }
    let standings = get(ADMIN, "/tournaments/2.json");
    assert_eq!(get(ADMIN, "/tournaments/2/corrections.json"), standings["corrections"]);
    assert_eq!(get(ADMIN, "/tournaments/2/bots/1.json"), standings["standings"][0]);

    admin.agon("disqualify 2 c --undo").ok();
    let first = ask(ADMIN, "/tournaments/2/games.json");
    let next = first.header("link").unwrap()[1..].split('>').next().unwrap().to_owned();
    let pages = [serde_json::from_str(&first.text()).unwrap(), get(ADMIN, &next)];
    let games: Vec<_> =
        pages.iter().flat_map(|page| page.as_array().unwrap().clone()).rev().collect();
    assert_eq!(
        (games, ask(ADMIN, &next).header("link")),
        (admin.agon("list 2 --json").json_lines(), None)
    );

    for (token, path, status) in [
        ("wrong", "/tournaments/2.json", 401),
        (ADMIN, "/tournaments/9.json", 404),
        (ADMIN, "/play.json", 404),
        (ADMIN, "/tournaments/2/games.json?result=loss", 400),
    ] {
        assert_eq!(
            (ask(token, path).status, get(token, path)["error"].is_string()),
            (status, true)
        );
    }
}

#[tokio::test]
async fn a_call_that_creates_can_be_repeated_with_its_request_id() {
    let arena = Arena::with_ladder();
    let (admin, request_id) = (arena.channel(ADMIN), String::from("6f1c"));
    let entrant = |name: &str| Entrant {
        player: Some(Player {
            name: name.into(),
            source: Some(Source::Builtin("random".into())),
            ..Player::default()
        }),
        ..Entrant::default()
    };
    let create = async |name: &str, request_id: &str| {
        let spec = Some(TournamentSpec {
            game: "connect4".into(),
            name: name.into(),
            ..Default::default()
        });
        let entrants = vec![entrant("a"), entrant("b")];
        let request =
            CreateTournamentRequest { spec, entrants, local: None, request_id: request_id.into() };
        let created = admin.league().create_tournament(request).await;
        created.map(|it| it.into_inner().tournament.unwrap().id).map_err(|it| it.code())
    };
    assert_eq!(
        tokio::join!(create("cup", "6f1c"), create("cup", "6f1c")),
        (Ok("2".into()), Ok("2".into()))
    );
    assert_eq!(create("other", "6f1c").await, Err(Code::InvalidArgument));
    assert_eq!(create("cup", &"x".repeat(101)).await, Err(Code::InvalidArgument));
    assert_ne!(create("cup", "").await, create("cup", "").await);

    arena.enter_for("ada", "random").await;
    arena.enter_for("bob", "random").await;
    let digest = submit(&arena.admin, "staff", 1).json()["digest"].as_str().unwrap().to_owned();
    let (mut made, mut secrets) = (Vec::new(), Vec::new());
    for request_id in [request_id.clone(), request_id] {
        let identity = Some(Identity { name: "ada".into(), role: Role::Entrant.into() });
        let token =
            CreateTokenRequest { identity, request_id: request_id.clone(), ..Default::default() };
        let token = admin.access().create_token(token).await.unwrap().into_inner();
        let (name, game, digest) = ("x".into(), "connect4".into(), digest.clone());
        let check = CheckBotRequest {
            name,
            game,
            digest,
            request_id: request_id.clone(),
            ..Default::default()
        };
        let check = admin.submission().check_bot(check).await.unwrap().into_inner();
        let (tournament_id, bot, opponents) = ("1".into(), "ada".into(), vec!["bob".into()]);
        let challenge = CreateChallengeRequest {
            tournament_id,
            bot,
            opponents,
            rounds: 0,
            request_id: request_id.clone(),
        };
        let challenge = admin.season().create_challenge(challenge).await.unwrap().into_inner();
        let rerun = RerunEntrantRequest {
            tournament_id: "2".into(),
            entrant: Some(entrant("a")),
            reason: String::new(),
            request_id,
        };
        admin.league().rerun_entrant(rerun).await.unwrap();
        made.push([
            token.token.unwrap().id,
            check.submission.unwrap().id,
            challenge.tournament.unwrap().id,
        ]);
        secrets.push(token.secret);
    }
    assert_eq!(
        (&made[0], admin.get_tournament("2").await.unwrap().corrections.len()),
        (&made[1], 1)
    );
    assert!(arena.channel(&secrets[0]).get_tournament("2").await.is_err());
    assert!(arena.channel(&secrets[1]).get_tournament("2").await.is_ok());
}

/// A folder whose store has a page of its records overwritten, or has lost its end, and the games
/// that it had.
fn damaged(is_cut_short: bool) -> (Folder, Vec<Value>) {
    let mut folder = Folder::new();
    folder.1.retain(|(variable, _)| *variable != "AGON_DB");
    folder.agon("tournament connect4 builtin:random builtin:greedy --rounds 100 --openings none --seed 1 -j 1").ok();
    let (whole, mut bytes) = (folder.records(""), fs::read(folder.path("agon.db")).unwrap());
    match is_cut_short {
        true => bytes.truncate(bytes.len() - 3 * 4096),
        false => {
            let mut pages = bytes.chunks_mut(4096);
            pages.find(|page| page.windows(7).any(|it| it == b"\x12\x051-150")).unwrap().fill(0xff);
        }
    }
    folder.write("agon.db", bytes);
    (folder, whole)
}

#[test]
fn a_damaged_store_exports_all_that_can_be_read_and_says_how_to_recover() {
    for is_cut_short in [false, true] {
        let (folder, whole) = damaged(is_cut_short);
        let said = folder.agon("export --out games.jsonl").fails(1, ".clone recovered.db").stderr;
        let saved = fs::read_to_string(folder.path("games.jsonl")).expect(&said);
        let saved: Vec<Value> =
            saved.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let lost = whole.len() - saved.len();
        assert!(saved.iter().all(|it| whole.contains(it)) && (1..40).contains(&lost), "{lost}");
        assert!(said.contains(&format!("{lost} of its games cannot be read")), "{said}");
    }
}

#[test]
#[ignore = "needs sqlite3"]
fn the_advice_for_a_damaged_store_gives_one_that_works() {
    for (folder, _) in [false, true].map(damaged) {
        let said = folder.agon("list 1").fails(1, "damaged").stderr;
        let advice = said.rsplit_once("rebuild it: ").unwrap().1.replace("STORE", "agon.db");
        Process::start(folder.shell(&advice), b"").wait().ok();
        assert!(folder.records("--db recovered.db").len() > 160);
        folder.agon("standings --db recovered.db").ok();
        folder.agon("tournament connect4 builtin:random builtin:greedy --db recovered.db").ok();
    }
}
