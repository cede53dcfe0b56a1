//! Unrated games on demand, and the queue.

use agon_proto::v1::LeaseMatchRequest;

use super::{names, submit};
use crate::arena::{ADMIN, Arena};
use crate::harness::{Folder, until};
use crate::web::http::{post, send};

#[tokio::test]
async fn a_challenge_goes_ahead_of_the_queue_within_a_quota() {
    let arena = Arena::with_ladder();
    let (admin, ada) = (&arena.admin, arena.user("ada", "entrant"));
    arena.enter_for("ada", "greedy").await;
    arena.enter_for("bob", "random").await;
    admin.agon("tournament connect4 builtin:random builtin:greedy --rounds 50 --detach").ok();
    admin.agon("settings --challenges-a-day 2").ok();
    ada.agon("challenge 1 bob ada").fails(2, "bob is not a bot of ada");
    ada.agon("challenge 1 ada bbo").fails(2, "did you mean");
    ada.agon("challenge 1 ada ada").fails(2, "named twice");
    ada.agon("challenge 1 ada bob --rounds 6").fails(2, "at most 5 rounds");
    ada.agon("challenge 2 ada bob").fails(2, "not a ladder");
    assert_eq!([(); 2].map(|()| ada.agon("challenge 1 ada bob --detach").ok()), ["3\n", "4\n"]);
    ada.agon("challenge 1 ada bob").fails(1, "the limit of 2 challenges in a day");

    submit(&ada, "next", 1).ok();
    let queue = ada.agon("queue").ok();
    let kinds: Vec<_> = queue.lines().skip(1).filter_map(|it| it.split(' ').next()).collect();
    assert_eq!(kinds, ["check", "challenge", "challenge", "ladder", "round-robin"], "{queue}");
    let mut leased = Vec::new();
    for _ in 0..4 {
        let request = LeaseMatchRequest { worker: "test".into(), ..Default::default() };
        let lease = arena.channel(ADMIN).league().lease_match(request).await.unwrap().into_inner();
        leased.push(lease.lease.unwrap().r#match.unwrap().id);
    }
    assert_eq!(leased, ["3-1", "3-2", "4-1", "4-2"]);
    // No command that means the latest tournament takes a challenge for it.
    assert_eq!(admin.agon("standings --json").json()["id"], "2");
    assert_eq!(admin.agon("list --json").json().as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_challenge_changes_no_rating_and_tells_nothing_of_its_ladders_secrets() {
    let arena = Arena::new("-j 1");
    let rule = "equal(color(current), R)";
    let terms = format!("--seed 7654321 -o 'rule={rule}' --max-moves 6 --rest-after 2");
    arena.admin.agon(&format!("tournament eleusis --format ladder {terms} --detach")).ok();
    arena.enter_for("ada", "random").await;
    arena.enter_for("bob", "random").await;
    let (before, ada) = (arena.once_resting(), arena.user("ada", "entrant"));
    assert_eq!(ada.agon("challenge 1 ada bob").ok().lines().count(), 2);
    let record = ada.agon("replay 2-1 --json").json();
    assert!(record["seed"] != "0" && record["options"]["rule"] != rule, "{record}");
    assert_ne!(ada.agon("standings 2 --json").json()["seed"], "7654321");
    assert_eq!(arena.once_resting(), before);
}

#[test]
fn a_button_makes_a_challenge_and_the_pages_list_it() {
    let folder = Folder::new();
    let (server, url) = folder.serve("-j 1");
    let (site, folder) = (server.address(1), folder.with("AGON_SERVER", url));
    folder.agon("tournament connect4 '<b>=builtin:random' builtin:greedy --format ladder --rest-after 2 --detach").ok();
    let get = |path: &str| send("GET", &format!("{site}{path}"), &[], b"").text();
    assert!(get("/tournaments/1/bots/1").contains("/tournaments/1/challenges?opponent=greedy%401"));
    assert!(
        get("/tournaments/1/challenges?opponent=greedy%401")
            .contains(r#"value="greedy@1" selected"#)
    );
    let challenge = |form| post(&format!("{site}/tournaments/1/challenges"), &[], form);
    assert!(challenge("bot=greedy&opponent=nobody").text().contains(r#"role="alert""#));
    assert_eq!(
        challenge("bot=greedy&opponent=%3Cb%3E%401").header("location"),
        Some("/tournaments/2")
    );
    let result = until("its end", || {
        Some(folder.agon("standings 2 --json").json()).filter(|it| it["state"] == "finished")
    });
    assert_eq!(names(&result).len(), 2);
    let listed = get("/tournaments/1/challenges");
    assert!(
        listed.contains("greedy against &#60;b&#62;") && get("/queue").contains("connect4"),
        "{listed}"
    );
}
