//! A bot's own values: kept with its moves, and shown to its owner alone.

use agon_proto::v1::GetConductRequest;
use serde_json::json;

use crate::arena::{ADMIN, Arena};
use crate::harness::{Folder, Process};
use crate::web::http::send;

/// A Connect Four bot whose answer has these further keys, written in Python.
fn thinker(values: &str) -> String {
    let answer = format!("{{'column': json.load(sys.stdin)['valid'][0], {values}}}");
    format!("import json, sys\nprint(json.dumps({answer}))\n")
}

#[test]
fn an_answers_other_keys_are_kept_as_they_were_written() {
    let folder = Folder::new();
    let values = "'eval': float('-inf'), 'pv': [4, 3], 'depth': 7, 'code': '12', 'nan': float('nan'), \
        'say': '\\x1b[2J<b>', 'tree': 'x' * 2000";
    folder.write("ada.py", thinker(values));
    let run = folder.agon("tournament connect4 ada.py builtin:random --max-moves 2 --move-time 1m");
    assert!(run.stderr.contains("values are not kept"), "{run:?}");
    let kept = json!({"eval": "-inf", "depth": 7, "pv": [4, 3], "code": "12", "say": "\x1b[2J<b>"});
    assert_eq!(folder.agon("replay 1-1 --json").json()["values"], json!([kept, {}]));
    let shown = folder.agon("replay 1-1").ok();
    assert!(shown.contains("eval -inf, depth 7, pv 4 3") && !shown.contains('\x1b'), "{shown}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Landlock"]
async fn only_a_bots_owner_and_admins_see_its_values() {
    let arena = Arena::new("-j 1");
    let [ada, bob] = ["ada", "bob"].map(|name| arena.user(name, "entrant"));
    ada.write("lefty.py", thinker("'eval': 0.25, 'diary': 31337"));
    bob.write("other.py", thinker("'mood': 'calm'"));
    arena.open_ladder("connect4");
    ada.agon("submit connect4 lefty.py").ok();
    bob.agon("submit connect4 other.py").ok();
    arena.once_played(&["lefty", "other"]);
    arena.admin.agon("finish 1").ok();

    let viewer = arena.user("vi", "viewer");
    for (reader, may) in [(&ada, true), (&arena.admin, true), (&bob, false), (&viewer, false)] {
        for line in ["replay 1-1", "replay 1-1 --json", "export --format positions"] {
            assert_eq!(reader.agon(line).ok().contains("diary"), may, "{line}");
        }
        let token = &reader.1.iter().rfind(|(name, _)| *name == "AGON_TOKEN").unwrap().1;
        let request = GetConductRequest { tournament_id: "1".into(), entrant: 0 };
        let conduct = arena.channel(token).overview().get_conduct(request).await.unwrap();
        let means = conduct.into_inner().value_means.into_iter().map(|it| (it.name, it.mean));
        let expected = [("eval".to_owned(), 0.25), ("diary".to_owned(), 31337.0)];
        assert_eq!(means.collect::<Vec<_>>(), expected[..2 * usize::from(may)]);
    }
    let game = ada.agon("play connect4 bundle:other bundle:lefty --max-moves 2").ok();
    assert!(!game.contains("calm"), "{game}");
    ada.agon("play connect4 bundle:other,x=1 bundle:lefty").fails(2, "only an admin");
}

#[test]
fn pages_and_exported_files_show_values_only_to_their_owner() {
    let folder = Folder::new();
    folder.write("ada.py", thinker("'eval': 0.25, 'diary': 31337, 'say': '<b>'"));
    folder.write("bob.py", thinker("'mood': 'calm'"));
    folder.agon("tournament connect4 ada.py bob.py --max-moves 4 --move-time 1m").ok();
    let unpack = r#"python3 -c "
import base64, gzip, re, sys
packed = re.search('H4sI[A-Za-z0-9+/=]+', sys.stdin.read())[0]
print(gzip.decompress(base64.b64decode(packed)).decode())""#;
    for (flags, expected) in
        [("", [false, false]), ("--bot ada", [true, false]), ("--bot bob", [false, true])]
    {
        let script = format!("agon export --format html {flags} | {unpack}");
        let replays = Process::start(folder.shell(&script), b"").wait().ok();
        assert_eq!(["diary", "calm"].map(|word| replays.contains(word)), expected, "{flags}");
        assert_eq!(replays.contains("own own-0"), expected[0], "{flags}");
    }

    let folder = folder.with("AGON_ADMIN_TOKEN", ADMIN).with("AGON_TOKEN", ADMIN);
    let (server, site) = crate::web::serve(&folder, "");
    let line = format!("token create eve --role entrant --server {}", server.address(0));
    for (token, may) in [(ADMIN, true), (folder.agon(&line).ok().trim(), false)] {
        let cookie = format!("agon={token}");
        let get =
            |path: &str| send("GET", &format!("{site}{path}"), &[("cookie", &cookie)], b"").text();
        let (game, bot) = (get("/games/1-1?move=1"), get("/tournaments/1/bots/0"));
        assert!(game.contains("Move 1") && bot.contains("Time per move"));
        let seen = [game.contains("diary"), game.contains("own own-0"), bot.contains("31,337")];
        assert_eq!(seen, [may; 3]);
        assert!(!game.contains("say <b>"));
    }
}
