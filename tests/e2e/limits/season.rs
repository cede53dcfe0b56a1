//! The limits on challenges, rosters, quotas and request ids.

use agon_proto::v1::{CreateTokenRequest, Identity, Role};
use agon_report::roster::Roster;

use super::{called, each_holds, padded, ran};
use crate::arena::{ADMIN, Arena};

#[tokio::test(flavor = "multi_thread")]
async fn challenges_rosters_quotas_and_request_ids_hold_to_their_limits() {
    let arena = Arena::with_ladder();
    let admin = &arena.admin;
    for owner in ["ada", "bob"] {
        arena.enter_for(owner, "random").await;
    }
    let ada = arena.user("ada", "entrant");
    let made = std::cell::Cell::new(0);
    each_holds(&[
        ("A challenge's rounds", "rounds", &|n| {
            ran(admin.agon(&format!("challenge 1 ada bob --detach --rounds {n}")))
        }),
        ("A user's challenges in a day", "challenges", &|n| {
            (made.replace(n)..n).try_for_each(|_| {
                let run = ada.agon("challenge 1 ada bob --detach");
                if run.status == Some(0) { Ok(()) } else { Err(run.stderr) }
            })
        }),
        ("A daily quota", "quota", &|n| ran(admin.agon(&format!("settings --checks-a-day {n}")))),
        ("A roster's file", "larger", &|n| {
            admin.write("roster.csv", padded("name\ncy\n", n));
            ran(admin.agon("token create --roster roster.csv"))
        }),
        ("Names in a roster", "names", &|n| {
            Roster::parse(&(0..n).map(|it| format!("{it}\n")).collect::<String>(), None).map(drop)
        }),
        ("A request id", "InvalidArgument", &|n| {
            let identity = Some(Identity { name: "dee".into(), role: Role::Viewer.into() });
            let request =
                CreateTokenRequest { identity, request_id: "r".repeat(n), ..Default::default() };
            called(arena.channel(ADMIN).access().create_token(request))
        }),
    ]);
}
