//! A name that an admin has entered, or has put on a token, cannot be taken by another entrant.

use agon_proto::v1::EnterLadderRequest;
use tonic::Code;

use crate::arena::Arena;

#[test]
fn a_dial_in_name_that_an_admin_entered_waits_for_the_token_of_that_name() {
    let arena = Arena::new("-j 1");
    let tournament = arena.admin.start("tournament connect4 dial-in:ada builtin:random --json");
    tournament.says("Waiting for ada");
    let eve = arena.user("eve", "entrant");
    for name in ["ada", "ADA"] {
        eve.agon(&format!("connect connect4 {name}=builtin:random")).fails(2, "someone else's");
    }
    let ada = arena.user("ada", "entrant");
    let _connected = ada.start("connect connect4 ada=builtin:random -j 1");
    assert_eq!(tournament.wait().json()["games"], 2);
}

#[tokio::test]
async fn a_tokens_name_cannot_be_taken_before_it_is_entered_but_any_other_can() {
    let arena = Arena::new("league");
    arena.open_ladder("connect4");
    let [ada, eve] = ["ada", "eve"].map(|name| arena.channel(&arena.token(name, "entrant")));
    let entry = |name: &str| EnterLadderRequest {
        name: name.into(),
        game: "connect4".into(),
        ..Default::default()
    };
    let refusal = eve.dial_in().enter_ladder(entry("ada")).await.unwrap_err();
    assert_eq!(refusal.code(), Code::PermissionDenied);
    eve.dial_in().enter_ladder(entry("blocker")).await.unwrap();
    ada.dial_in().enter_ladder(entry("ada")).await.unwrap();
}
