//! Entrants' tokens, names and quotas.

use serde_json::Value;

use super::{names, submit};
use crate::arena::{ADMIN, Arena, with_certificates};
use crate::harness::{Folder, until};
use crate::web::http::{page, post, send};

#[test]
fn a_roster_gives_each_a_token_that_expires_and_a_link_that_signs_in_once() {
    let home = Folder::new().with("AGON_ADMIN_TOKEN", ADMIN);
    let (server, url) = home.serve("league web");
    let (site, admin) =
        (server.address(1), Folder::new().with("AGON_SERVER", &url).with("AGON_TOKEN", ADMIN));
    admin.write(
        "class.csv",
        "\u{feff}Spring;;\r\nName;Username;Note\r\nAda L;ada;=1+1\r\n\r\nBob M;bob;\r\n",
    );
    let line = format!("token create --roster class.csv --expires 2999-01-31T00:00Z --link {site}");
    let printed = admin.agon(&line).ok();
    let rows: Vec<Vec<_>> = printed.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["Name", "Username", "Note", "token", "expires", "link"]);
    let [_, "ada", "'=1+1", token, "2999-01-31T00:00:00Z", link] = rows[1][..] else {
        panic!("{printed}")
    };
    let whoami = |token: &str| {
        Folder::new().with("AGON_TOKEN", token).agon(&format!("token whoami --server {url}"))
    };
    assert_eq!(whoami(token).ok(), "ada, as entrant\n");

    let code = link.split_once("code=").unwrap().1;
    whoami(code).fails(2, "no such token");
    // Looking at the link, as a mail scanner does, does not use it up.
    assert!(page(link).contains("This link works once"));
    let sign_in = || post(&format!("{site}/sign-in"), &[], &format!("code={code}"));
    let signed_in = sign_in();
    let cookie = signed_in.header("set-cookie").unwrap().split(';').next().unwrap().to_owned();
    let traded = cookie.split_once('=').unwrap().1;
    assert!(signed_in.text().contains(traded));
    assert_eq!((sign_in().status, whoami(traded).ok()), (404, "ada, as entrant\n".into()));
    admin.agon("token revoke --name ada").ok();
    assert_eq!(send("GET", &site, &[("cookie", &cookie)], b"").status, 401);

    // Only those who have none get one at the next run.
    let again: Vec<Value> = admin.agon(&format!("{line} --json")).json_lines();
    assert_eq!(again.iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["ada"]);

    // Its own output is a roster too, and an admin's name is nobody else's.
    admin.write("class.csv", format!("{printed}A TA,admin\n"));
    let run = admin.agon("token create --roster class.csv --again");
    assert!(run.stderr.contains("admin is an admin's name"), "{run:?}");
    let replaced = run.ok();
    assert!(replaced.starts_with("Name,Username,Note,token,expires\n"), "{replaced}");
    assert!(replaced.lines().count() == 3 && !replaced.contains(token), "{replaced}");
    admin.agon("token create admin").fails(2, "an admin's name");

    let brief = admin.agon("token create cy --expires 2s").ok();
    until("it to expire", || whoami(brief.trim()).stderr.contains("has expired").then_some(()));
}

#[test]
fn a_league_always_keeps_an_admin_who_will_not_expire() {
    let folder = with_certificates();
    folder.agon("token create me --role admin --expires 1day").fails(2, "with no expiry");
    folder.agon("token create me --role admin").ok();
    folder.agon("token create you --role admin --expires 1day").ok();
    folder.agon("token revoke --name me").fails(2, "never expires");
}

#[tokio::test]
async fn nobody_takes_anothers_name_and_an_admin_can_release_one() {
    let arena = Arena::with_ladder();
    let (ada, _lucy) = (arena.user("ada", "entrant"), arena.user("lucy", "entrant"));
    for name in ["lucy", "LUCY", "Iucy", "lu\u{441}y"] {
        submit(&ada, name, 1).fails(2, "someone else's");
    }
    submit(&ada, "bob", 1).ok();
    arena.end_checks("").await;
    submit(&ada, "bob", 2).ok();
    let bob = arena.user("bob", "entrant");
    submit(&bob, "bob", 1).fails(2, "someone else's");

    arena.admin.agon("disqualify 1 bob").ok();
    assert!(arena.admin.agon("release Bob").ok().contains("has left ladder 1"));
    submit(&ada, "bob", 3).fails(2, "someone else's");
    // The very same files, which must not make ada's entry his.
    submit(&bob, "bob", 1).ok();
    arena.end_checks("").await;
    let ladder = arena.channel(ADMIN).get_tournament("1").await.unwrap();
    let entries: Vec<_> =
        ladder.entrants.iter().map(|it| (it.name(), &*it.owner, it.retired)).collect();
    assert_eq!(entries, [("bob".into(), "ada", true), ("bob v2".into(), "bob", false)]);
    assert_eq!(names(&bob.agon("standings --json").json()), ["bob v2"]);
}

#[tokio::test]
async fn an_admin_lowers_the_quotas() {
    let arena = Arena::with_ladder();
    let ada = arena.user("ada", "entrant");
    ada.agon("settings --names 5").fails(2, "needs the role admin");
    arena.admin.agon("settings --names 21").fails(2, "at most 20");
    arena.admin.agon("settings --names 1 --checks-a-day 3").ok();
    arena.admin.agon("settings --versions 2").ok();
    let shown = ada.agon("settings --json").json();
    assert_eq!(
        ["names", "versions", "bundles"].map(|key| shown[key].as_u64().unwrap()),
        [1, 2, 100]
    );

    submit(&ada, "ada", 1).ok();
    submit(&ada, "second", 1).fails(2, "the limit of 1 bots");
    submit(&ada, "ada", 2).ok();
    submit(&ada, "ada", 3).fails(2, "the limit of 2 versions");
    arena.end_checks("it has no main").await;
    submit(&ada, "ada", 3).ok();
    submit(&ada, "ada", 4).fails(1, "the limit of 3 checks in a day");
    arena.end_checks("").await;
    assert_eq!(names(&ada.agon("standings --json").json()), ["ada"]);
}
