//! Bots that strangers upload: checked, versioned, confined, and private to their owners.

use agon_proto::v1::{SubmitBotRequest, UploadBundleRequest};
use tonic::Code;

use crate::arena::{ADMIN, Arena};
use crate::harness::{Folder, Process, checkout};

/// A Connect Four bot that first runs `prelude`.
pub fn bot(prelude: &str) -> String {
    let answer = "print(json.dumps({'column': json.load(sys.stdin)['valid'][0]}))";
    format!("import json, sys\n{prelude}\n{answer}\n")
}

#[test]
#[ignore = "needs Landlock"]
fn an_upload_plays_a_game() {
    let folder = Folder::new().with("AGON_ADMIN_TOKEN", ADMIN).with("AGON_TOKEN", ADMIN);
    let (_server, url) = folder.serve("");
    folder.write("ada.py", bot(""));
    let line = format!("tournament connect4 ada.py builtin:random --max-moves 6 --server {url}");
    folder.agon(&format!("{line} --move-time 1m")).ok();
    let reasons = folder.records("").into_iter().map(|record| record["reason"].clone());
    assert_eq!(reasons.collect::<Vec<_>>(), ["move-limit"; 2]);
}

#[test]
#[ignore = "needs Landlock"]
fn a_bot_is_checked_entered_and_replaced_on_a_referee_that_shares_no_disk() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let _referee = arena.referee("-j 1");
    let (ada, bob) = (arena.user("ada", "entrant"), arena.user("bob", "entrant"));
    ada.write("lefty.py", bot("import words; print(words.DIARY, file=sys.stderr)"));
    ada.write("words.py", "DIARY = 'dear diary'");
    assert!(ada.agon("submit connect4 lefty.py").ok().contains("has entered ladder 1 as lefty"));
    assert_eq!(ada.agon("submit connect4 lefty.py --json").json()["id"], "1");
    bob.write("work/main.py", bot(""));
    Process::start(bob.shell("python3 -m zipfile -c bobs.zip work"), b"").wait().ok();
    bob.agon("submit connect4 bobs.zip").ok();
    arena.once_played(&["lefty", "bobs"]);

    for (reader, may) in [(&ada, true), (&arena.admin, true), (&bob, false)] {
        for line in ["replay 1-1", "submissions 1 --json"] {
            let shown = reader.agon(line).ok();
            assert_eq!(
                shown.contains("dear diary") || shown.contains("mean_ms"),
                may,
                "{line}: {shown}"
            );
        }
    }
    bob.agon("submit connect4 LEFTY=bobs.zip").fails(2, "someone else's");
    bob.agon("withdraw 1 lefty").fails(2, "not a bot of bob");

    ada.write("lefty.py", "print('{\"column\": 1}')");
    let failed = ada.agon("submit connect4 lefty.py").fails(1, "was not entered");
    assert!(failed.stdout.contains("illegal-move") && failed.stdout.contains("to mend"));
    ada.write("lefty.py", bot("# mended"));
    assert_eq!(ada.agon("submit connect4 lefty.py --json").json()["entered_as"], "lefty v2");
    assert!(bob.agon("submissions").ok().contains("lefty v2"));
    let standings = arena.once_played(&["lefty v2"]);
    assert!(standings["standings"].as_array().unwrap().iter().all(|row| row["forfeits"] == 0));
    ada.agon("withdraw 1 lefty").ok();

    let last = arena.admin.agon("tournament connect4 bundle:lefty bundle:bobs --json").json();
    assert_eq!(last["games"], 2);
}

#[test]
#[ignore = "needs Landlock"]
fn a_name_that_plays_two_games_is_not_taken_for_the_wrong_bot() {
    let arena = Arena::new("-j 1");
    let admin = &arena.admin;
    admin.write("lefty.py", bot(""));
    admin.agon("submit connect4 ada=lefty.py").ok();
    admin.agon("tournament zener bundle:ada builtin:random").fails(2, "its check for zener");
    let runner = checkout("examples/bots/zener/runner.py");
    admin.agon(&format!("submit zener 'ada={}'", runner.display())).ok();
    let result = admin.agon("tournament connect4 bundle:ada builtin:random --json").json();
    assert!(result["standings"].as_array().unwrap().iter().all(|row| row["forfeits"] == 0));
}

#[test]
#[ignore = "needs Landlock"]
fn with_a_server_a_path_is_uploaded_and_plays_as_it_would_here() {
    let arena = Arena::new("");
    for (game, bots) in
        [("zener", "examples/bots/zener"), ("eleusis", "examples/bots/eleusis/players")]
    {
        let bots = checkout(bots).display().to_string();
        let line = format!(
            "tournament {game} '{bots}' builtin:random --seed 3 --move-time 60s --max-moves 40"
        );
        arena.admin.agon(&line).ok();
        let here = crate::harness::Folder::new();
        here.agon(&line).ok();
        let moves = |records: Vec<serde_json::Value>| {
            records.iter().map(|it| it["moves"].clone()).collect::<Vec<_>>()
        };
        assert_eq!(moves(arena.admin.records("")), moves(here.records("")));
    }
}

#[test]
#[ignore = "needs Landlock"]
fn a_lines_bot_can_be_uploaded_in_each_way() {
    let arena = Arena::new("");
    let answer = "print(json.dumps({'column': json.loads(line)['valid'][0]}), flush=True)";
    let source = format!(
        "import json, sys\nfor line in sys.stdin:\n    assert line[-1] == '\\n'\n    {answer}\n"
    );
    arena.admin.write("steady/steady.py", source);
    for bot in [
        "lines:steady/steady.py",
        "lines:steady",
        "steady --run lines:",
        "'lines:python3 steady/steady.py'",
    ] {
        arena.admin.agon(&format!("submit connect4 {bot}")).ok();
    }
}

#[test]
#[ignore = "needs Landlock"]
fn on_a_ladder_with_secrets_an_owner_reads_her_own_stderr_and_the_rest_once_it_is_finished() {
    let arena = Arena::new("-j 1");
    arena.open_ladder("eleusis");
    let (ada, bob) = (arena.user("ada", "entrant"), arena.user("bob", "entrant"));
    for (owner, name) in [(&ada, "ada"), (&bob, "bob")] {
        let source = std::fs::read_to_string(checkout("examples/bots/eleusis/guesser.py")).unwrap();
        owner.write("bot.py", format!("{source}\nprint('diary of {name}', file=sys.stderr)"));
        owner.agon(&format!("submit eleusis {name}=bot.py")).ok();
    }
    arena.once_played(&["ada", "bob"]);
    let shown = ada.agon("replay 1-1").ok();
    assert!(
        shown.contains("diary of ada")
            && !shown.contains("diary of bob")
            && !shown.contains("seed")
    );
    ada.agon("finish 1").fails(2, "needs the role admin");
    arena.admin.agon("finish 1").ok();
    assert!(ada.agon("replay 1-1").ok().contains("seed"));
    ada.agon("submit eleusis ada=bot.py --ladder 1").fails(2, "has finished");
}

#[test]
#[ignore = "needs Landlock"]
fn an_upload_runs_confined_or_not_at_all() {
    let arena = Arena::new("");
    arena.open_ladder("connect4");
    let ada = arena.user("ada", "entrant");
    let check = format!("check connect4 --server {}", arena.url);
    let key = arena.home.path("key.pem").display().to_string();
    ada.write("reader.py", bot(&format!("print(open('{key}').read(), file=sys.stderr)")));
    let said = ada.agon(&format!("{check} reader.py")).fails(1, "failed").stdout;
    assert!(said.contains("PermissionError") && !said.contains("PRIVATE KEY"), "{said}");
    for run in [format!("cat {key}"), "../../bot".into()] {
        ada.write("sly/agon.toml", format!("run = '{run}'"));
        let refused = ada.agon("submit connect4 sly");
        assert!((refused.stdout + &refused.stderr).contains("its own files"), "{run}");
    }

    let careless = Arena::new("--sandbox off");
    let marker = careless.home.path("ran");
    careless.admin.write("bot.py", bot(&format!("open('{}', 'w')", marker.display())));
    careless.admin.start("submit connect4 bot.py").says("its sandbox is off");
    assert!(!marker.exists());
}

#[tokio::test]
async fn a_bad_archive_is_refused_and_a_digest_gives_nobody_anothers_code() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let [ada, bob] = ["ada", "bob"].map(|name| arena.channel(&arena.token(name, "entrant")));
    let upload = async |file_name: &str, chunk| {
        let piece = UploadBundleRequest { file_name: file_name.into(), run: String::new(), chunk };
        ada.submission().upload_bundle(tokio_stream::once(piece)).await
    };
    for (member, cause) in [
        ("m = tarfile.TarInfo('../bot.py')", "outside"),
        (
            "m = tarfile.TarInfo('bot.py'); m.type = tarfile.SYMTYPE; m.linkname = '/etc/passwd'",
            "outside",
        ),
        ("m = tarfile.TarInfo('bot.py'); m.size = 65 << 20", "64 MiB"),
    ] {
        let write =
            "t = tarfile.open('a.tgz', 'w:gz'); t.addfile(m, io.BytesIO(bytes(m.size))); t.close()";
        let script = format!("python3 -c \"import io, tarfile; {member}; {write}\"");
        Process::start(arena.admin.shell(&script), b"").wait().ok();
        let refusal =
            upload("a.tgz", std::fs::read(arena.admin.path("a.tgz")).unwrap()).await.unwrap_err();
        assert!(
            refusal.code() == Code::InvalidArgument && refusal.message().contains(cause),
            "{refusal}"
        );
    }

    let digest = upload("bot.py", bot("").into()).await.unwrap().into_inner().digest;
    let request = SubmitBotRequest {
        name: "mine".into(),
        game: "connect4".into(),
        digest,
        ..Default::default()
    };
    assert_eq!(
        bob.submission().submit_bot(request.clone()).await.unwrap_err().code(),
        Code::NotFound
    );
    ada.submission().submit_bot(request).await.unwrap();
}
