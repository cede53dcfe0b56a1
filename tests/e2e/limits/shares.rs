//! The limits on how much of a league one user takes up, and on how much one page lists.

use agon_proto::v1::*;
use agon_runtime::Channel;
use tonic::{Code, Status};

use super::calls::player;
use super::edge::{figures, fill, refuses};
use crate::arena::{ADMIN, Arena};
use crate::harness::Folder;

/// Uploads a script that differs for each `version`, and returns its digest.
async fn upload(user: &Channel, version: usize) -> String {
    let (file_name, chunk) = ("bot.py".into(), format!("print({version})").into());
    let request = tokio_stream::once(UploadBundleRequest { file_name, run: String::new(), chunk });
    user.submission().upload_bundle(request).await.unwrap().into_inner().digest
}

async fn submit(user: &Channel, version: usize) -> Result<(), Status> {
    let (name, game, digest) = ("sent".into(), "connect4".into(), upload(user, version).await);
    let request = SubmitBotRequest { name, game, digest, tournament_id: String::new() };
    user.submission().submit_bot(request).await.map(drop)
}

async fn enter(user: &Channel, version: usize) -> Result<(), Status> {
    let (name, game, content_hash) = ("dialled".into(), "connect4".into(), version.to_string());
    let request = EnterLadderRequest { name, game, content_hash, ..Default::default() };
    user.dial_in().enter_ladder(request).await.map(drop)
}

#[tokio::test]
async fn a_users_versions_count_with_those_that_wait_and_the_last_can_be_entered_again() {
    let ([most], arena) = (figures("A user's versions in one ladder"), Arena::new("league"));
    arena.open_ladder("connect4");
    let ada = arena.channel(&arena.token("ada", "entrant"));
    submit(&ada, 1).await.unwrap();
    for version in 1..most.value {
        enter(&ada, version).await.unwrap();
    }
    for past in [submit(&ada, 2).await, enter(&ada, most.value).await] {
        refuses(&past.unwrap_err(), Code::FailedPrecondition, &most);
    }
    submit(&ada, 1).await.unwrap();
    enter(&ada, most.value - 1).await.unwrap();
    arena.admin.agon("tournament connect4 --format ladder --detach").ok();
    enter(&ada, most.value).await.unwrap();
}

#[tokio::test]
async fn a_user_has_only_so_many_checks_in_a_day() {
    let ([most], arena) = (figures("A user's checks in a day"), Arena::new("league"));
    arena.open_ladder("connect4");
    let ada = arena.channel(&arena.token("ada", "entrant"));
    let mut worker = arena.channel(ADMIN).submission();
    let (name, game, digest) = ("bot".into(), "connect4".into(), upload(&ada, 1).await);
    let request = CheckBotRequest { name, game, digest, ..Default::default() };
    let check = async || {
        ada.submission().check_bot(request.clone()).await?;
        let lease = worker.lease_check(LeaseCheckRequest::default()).await?.into_inner().lease;
        let report = Some(report_check_request::Report::Findings(Findings::default()));
        worker.report_check(ReportCheckRequest { lease_token: lease.unwrap().token, report }).await
    };
    refuses(&fill(most.value, check).await.1, Code::ResourceExhausted, &most);
    refuses(&submit(&ada, 1).await.unwrap_err(), Code::ResourceExhausted, &most);
}

/// Leases a match, and reports a draw.
async fn draw(server: Channel) {
    let mut league = server.league();
    let wait = Some(prost_types::Duration { seconds: 20, nanos: 0 });
    let request = LeaseMatchRequest { worker: "w".into(), wait, ..Default::default() };
    let lease = league.lease_match(request).await.unwrap().into_inner().lease.unwrap();
    let Match { id, players, .. } = lease.r#match.unwrap();
    let seats = vec![SeatResult { rank: 1, ..Default::default() }; 2];
    let outcome = Some(Outcome { reason: "full".into(), seats });
    let players = players.into_iter().map(|player| player.name).collect();
    let record = Record { version: 1, id, players, outcome, ..Default::default() };
    let report = Some(report_match_request::Report::Record(record));
    let request = ReportMatchRequest { lease_token: lease.token, report, ..Default::default() };
    league.report_match(request).await.unwrap();
}

/// Checks that a list of more than `$most` items gives that many, even if one more is asked for,
/// and goes on from there.
macro_rules! pages {
    ($client:expr, $call:ident, $request:ident, $items:ident, $most:expr) => {
        let page = async |size: usize, page_token| {
            #[allow(clippy::needless_update)]
            let request = $request { page_size: size as u32, page_token, ..Default::default() };
            $client.$call(request).await.unwrap().into_inner()
        };
        let (full, past) = (page($most, String::new()).await, page($most + 1, String::new()).await);
        assert_eq!((full.$items.len(), past.$items.len()), ($most, $most));
        let next = page(1, past.next_page_token).await;
        assert!(!past.$items.contains(&next.$items[0]));
    };
}

#[tokio::test]
async fn a_page_lists_only_so_much_and_the_next_has_the_rest() {
    let [items, rows] = figures("A page of a list").map(|it| it.value);
    let folder = Folder::new();
    let (_server, url) = folder.serve("league --lease 1h");
    let server = Channel::to(&url).unwrap();
    let entrant = |name| Entrant { player: Some(player(name)), ..Default::default() };
    let spec = Some(TournamentSpec { game: "connect4".into(), ..Default::default() });
    let request = CreateTournamentRequest {
        spec,
        entrants: (0..=rows).map(entrant).collect(),
        ..Default::default()
    };
    server.league().create_tournament(request).await.unwrap();

    let games: tokio::task::JoinSet<_> = (0..=items).map(|_| draw(server.clone())).collect();
    games.join_all().await;
    pages!(server.league(), list_records, ListRecordsRequest, records, items);
    pages!(server.overview(), list_results, ListResultsRequest, results, rows);
    pages!(server.league(), get_crosstable, GetCrosstableRequest, rows, rows);
}
