//! Closing a ladder, and the final that follows it.

use std::time::{Duration, SystemTime};

use agon_proto::v1::{EnterLadderRequest, SubmitBotRequest, UploadBundleRequest};
use serde_json::json;

use super::{names, submit};
use crate::arena::{ADMIN, Arena};
use crate::harness::Folder;
use crate::play::always;

#[tokio::test]
async fn an_upload_counts_by_when_it_arrived_and_the_final_plays_those_that_were_in() {
    let arena = Arena::with_ladder();
    let (admin, ada, bob) =
        (&arena.admin, arena.user("ada", "entrant"), arena.user("bob", "entrant"));
    let first = submit(&ada, "ada", 1).json()["digest"].clone();
    submit(&bob, "bob", 1).ok();
    arena.end_checks("").await;
    // More than may wait at once, with no referee to check any.
    for version in 2..8 {
        submit(&ada, "ada", version).ok();
    }
    let last = submit(&ada, "ada", 8).json();
    assert!(admin.agon("close 1").ok().contains("Ladder 1 closed to uploads at"));
    submit(&ada, "ada", 9).fails(2, "ladder 1 closed at");
    submit(admin, "staff", 1).fails(2, "ladder 1 closed at");

    admin.agon("finish 1").ok();
    submit(&bob, "bob", 2).fails(2, "only an admin opens one");
    let waiting = admin.start("tournament connect4 --from 1 --detach");
    waiting.says("it has 5 checks to end");
    arena.end_checks("").await;
    assert_eq!(waiting.wait().ok().trim(), "2");
    let hashes =
        |id| admin.agon(&format!("standings {id} --json")).json()["content_hashes"].clone();
    assert_eq!((&hashes(2)["ada"], hashes(2).as_object().unwrap().len()), (&last["digest"], 2));

    admin.agon("tournament connect4 new=bundle:ada old=bundle:ada@1 --detach").ok();
    assert_eq!(hashes(3), json!({"new": last["digest"], "old": first}));
    admin.agon("tournament connect4 bundle:ada@9 bundle:bob").fails(2, "no bot named");
}

#[tokio::test]
async fn a_deadline_can_be_set_ahead_and_moved_and_holds_for_dial_in_bots() {
    let arena = Arena::with_ladder();
    let (admin, ada) = (&arena.admin, arena.channel(&arena.token("ada", "entrant")));
    let enter = async |content_hash: &str| {
        let (name, game) = ("ada".into(), "connect4".into());
        let request = EnterLadderRequest {
            name,
            game,
            content_hash: content_hash.into(),
            ..Default::default()
        };
        ada.dial_in().enter_ladder(request).await.map(|it| it.into_inner().added)
    };
    admin.agon("close 1 --at 2020-01-31").fails(2, "has passed");
    admin.agon("close 1 --at '2999-01-31 18:00+01:00'").ok();
    assert_eq!(admin.agon("list --json").json()[0]["deadline"], "2999-01-31T17:00:00Z");
    assert!(enter("first").await.unwrap());
    let piece = UploadBundleRequest {
        file_name: "bot.py".into(),
        run: String::new(),
        chunk: b"pass".into(),
    };
    let digest = ada
        .submission()
        .upload_bundle(tokio_stream::once(piece))
        .await
        .unwrap()
        .into_inner()
        .digest;

    admin.agon("close 1 --at 1s").ok();
    let closes = arena.channel(ADMIN).get_tournament("1").await.unwrap().close_time.unwrap();
    let left = SystemTime::try_from(closes).unwrap().duration_since(SystemTime::now());
    tokio::time::sleep(left.unwrap_or_default() + Duration::from_millis(5)).await;
    assert!(!enter("first").await.unwrap());
    assert!(enter("second").await.unwrap_err().message().contains("closed at"));
    // Its last byte came in time, which it can plead only once.
    for (name, is_taken) in [("prompt", true), ("late", false)] {
        let request = SubmitBotRequest {
            name: name.into(),
            game: "connect4".into(),
            digest: digest.clone(),
            ..Default::default()
        };
        assert_eq!(ada.submission().submit_bot(request).await.is_ok(), is_taken);
    }

    admin.agon("enter 1 builtin:random").ok();
    admin.agon("close 1 --undo").ok();
    assert!(enter("second").await.unwrap());
    let notices = admin.agon("standings 1 --json").json()["notices"].to_string();
    for part in
        ["2999-01-31T17:00:00Z was moved", "random was entered by an admin after", "was lifted by"]
    {
        assert!(notices.contains(part), "{part} in {notices}");
    }
}

#[tokio::test]
async fn a_version_that_an_admin_enters_late_is_its_owners_and_the_one_that_its_name_plays() {
    let arena = Arena::with_ladder();
    let (admin, ada) = (&arena.admin, arena.user("ada", "entrant"));
    submit(&ada, "q", 1).ok();
    arena.end_checks("").await;
    admin.agon("close 1").ok();
    admin.write("late.py", "pass");
    admin.agon("enter 1 q=late.py").ok();
    admin.agon("tournament connect4 bundle:q second=bundle:q@2 --detach").ok();
    let late = arena.channel(ADMIN).get_tournament("1").await.unwrap().entrants.pop().unwrap();
    let hashes = &admin.agon("standings 2 --json").json()["content_hashes"];
    assert_eq!(
        (&*late.owner, hashes),
        ("ada", &json!({"q": late.content_hash, "second": late.content_hash}))
    );
}

#[test]
fn a_closed_ladder_whose_bots_are_offline_rests_and_does_not_hold_up_the_final() {
    let arena = Arena::new("-j 1");
    arena
        .admin
        .agon("tournament connect4 builtin:greedy dial-in:ada --format ladder --detach")
        .ok();
    arena.admin.agon("close 1").ok();
    assert_eq!(arena.admin.agon("tournament connect4 --from 1 --detach").ok(), "2\n");
}

#[tokio::test]
async fn only_an_admins_upload_opens_a_ladder_and_only_by_passing() {
    let arena = Arena::new("league");
    let ladders = || arena.admin.agon("list --json").json().as_array().unwrap().len();
    submit(&arena.user("ada", "entrant"), "ada", 1).fails(2, "no ladder is open for connect4");
    submit(&arena.admin, "staff", 1).ok();
    arena.end_checks("it has no main").await;
    assert_eq!(ladders(), 0);
    submit(&arena.admin, "staff", 2).ok();
    submit(&arena.admin, "other", 1).ok();
    arena.end_checks("").await;
    assert_eq!((ladders(), names(&arena.admin.agon("standings --json").json()).len()), (1, 2));
}

#[tokio::test]
async fn the_best_of_a_closed_ladder_are_seeded_by_rank_under_its_terms() {
    let arena = Arena::new("-j 1");
    let bots = "weak=builtin:random strong=builtin:best,nodes=300 fair=builtin:greedy";
    let terms = "-o width=6 --max-moves 40 --seed 1";
    arena
        .admin
        .agon(&format!(
            "tournament connect4 {bots} {terms} --format ladder --rest-after 40 --detach"
        ))
        .ok();
    arena.admin.agon("close 1").ok();
    arena.admin.agon("tournament zener --from 1").fails(2, "plays connect4, not zener");
    arena.admin.agon("tournament connect4 --from 1 --best 2 --format knockout").ok();
    let last = arena.channel(ADMIN).get_tournament("2").await.unwrap();
    let seeding: Vec<_> = last.entrants.iter().map(|it| it.name()).collect();
    assert_eq!(seeding, names(&arena.once_resting())[..2]);
    assert!(!seeding.contains(&"weak".into()));
    let spec = last.spec.unwrap();
    assert_eq!((&*spec.options["width"], spec.limits.unwrap().max_moves), ("6", Some(40)));
}

#[test]
fn a_local_final_refuses_a_program_that_has_changed_since_it_was_ranked() {
    let folder = Folder::new();
    folder.write("left.sh", always(1));
    folder.agon("tournament connect4 left.sh builtin:greedy builtin:random --max-moves 8").ok();
    assert_eq!(names(&folder.agon("tournament connect4 --from 1 --json").json()).len(), 3);
    folder.write("left.sh", always(2));
    folder.agon("tournament connect4 --from 1").fails(2, "left has changed since it was ranked");
}
