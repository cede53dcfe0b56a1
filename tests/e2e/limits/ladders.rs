//! The limits on who a ladder takes, and that a refusal there changes nothing.

use agon_proto::v1::*;
use agon_runtime::Channel;
use tonic::{Code, Status};

use super::calls::player;
use super::edge::{figures, refuses};
use super::stated::Figure;
use crate::harness::{Folder, Process};

struct Ladder {
    server: Channel,
    most: Figure,
    _held: (Process, Folder),
}

fn entrant(number: usize, hash: &str) -> Entrant {
    Entrant { player: Some(player(number)), content_hash: hash.into(), ..Default::default() }
}

impl Ladder {
    /// A ladder with `free` places left.
    async fn new(free: usize) -> Self {
        let ([most], folder) =
            (figures("Entrants, without a ladder's retired versions"), Folder::new());
        let (league, url) = folder.serve("league --lease 1h");
        let server = Channel::to(&url).unwrap();
        let (game, format) = ("connect4".into(), Format::Ladder.into());
        let spec = Some(TournamentSpec { game, format, ..Default::default() });
        let entrants = (0..most.value - free).map(|number| entrant(number, "first")).collect();
        let request = CreateTournamentRequest { spec, entrants, ..Default::default() };
        server.league().create_tournament(request).await.unwrap();
        Self { server, most, _held: (league, folder) }
    }

    async fn entrants(&self) -> Vec<Entrant> {
        let found = self.server.league().get_tournament(GetTournamentRequest::default()).await;
        found.unwrap().into_inner().tournament.unwrap().entrants
    }

    async fn add(&self, entrant: Entrant) -> Result<(), Status> {
        let request = AddEntrantRequest {
            tournament_id: "1".into(),
            entrant: Some(entrant),
            ..Default::default()
        };
        self.server.league().add_entrant(request).await.map(drop)
    }

    async fn submit(&self, name: &str, version: u8) -> Result<String, Status> {
        let (file_name, chunk) = ("bot.py".into(), format!("print({version})").into());
        let upload =
            tokio_stream::once(UploadBundleRequest { file_name, run: String::new(), chunk });
        let digest = self.server.submission().upload_bundle(upload).await?.into_inner().digest;
        let (name, game) = (name.into(), "connect4".into());
        let request = SubmitBotRequest { name, game, digest, tournament_id: "1".into() };
        Ok(self.server.submission().submit_bot(request).await?.into_inner().submission.unwrap().id)
    }

    /// Passes the check that waits, which is that of `submission_id`.
    async fn pass(&self, submission_id: String) -> Submission {
        let mut worker = self.server.submission();
        let lease = worker.lease_check(LeaseCheckRequest::default()).await.unwrap().into_inner();
        let found = Findings { trials: vec![Trial::default()], ..Default::default() };
        let report = Some(report_check_request::Report::Findings(found));
        let request = ReportCheckRequest { lease_token: lease.lease.unwrap().token, report };
        worker.report_check(request).await.unwrap();
        let found = worker.get_submission(GetSubmissionRequest { submission_id }).await;
        found.unwrap().into_inner().submission.unwrap()
    }
}

#[tokio::test]
async fn a_full_ladder_takes_new_versions_and_refuses_new_names_with_no_change() {
    let ladder = Ladder::new(1).await;
    let (first, second) = (ladder.submit("ada", 1).await, ladder.submit("bob", 1).await);
    assert_eq!(ladder.pass(first.unwrap()).await.entered_as, "ada");
    let full = ladder.entrants().await;

    let overtaken = ladder.pass(second.unwrap()).await;
    assert!(overtaken.entered_as.is_empty() && overtaken.state_reason.contains("limit of 2000"));
    refuses(&ladder.submit("cy", 1).await.unwrap_err(), Code::FailedPrecondition, &ladder.most);
    let newcomer = || entrant(ladder.most.value, "first");
    refuses(&ladder.add(newcomer()).await.unwrap_err(), Code::FailedPrecondition, &ladder.most);
    assert!(ladder.entrants().await == full);

    let next = ladder.submit("ada", 2).await.unwrap();
    assert_eq!(ladder.pass(next).await.entered_as, "ada v2");
    let all = ladder.entrants().await;
    let retired: Vec<_> = all.iter().filter(|it| it.retired).map(Entrant::name).collect();
    assert_eq!((all.len(), retired), (ladder.most.value + 1, vec!["ada".to_owned()]));

    // A withdrawal frees a place, and the bot cannot have it back once it is taken.
    let request = RetireEntrantRequest { tournament_id: "1".into(), name: player(0).name };
    ladder.server.league().retire_entrant(request).await.unwrap();
    ladder.add(newcomer()).await.unwrap();
    let back = ladder.add(entrant(0, "first")).await.unwrap_err();
    refuses(&back, Code::FailedPrecondition, &ladder.most);
}

#[tokio::test]
async fn a_version_that_is_refused_after_its_check_leaves_the_working_one_in_play() {
    let ladder = Ladder::new(1998).await;
    ladder.pass(ladder.submit("ada", 1).await.unwrap()).await;
    let namesake = Player { name: "ada v2".into(), ..player(0) };
    ladder.add(Entrant { player: Some(namesake), ..Default::default() }).await.unwrap();
    let before = ladder.entrants().await;

    let refused = ladder.pass(ladder.submit("ada", 2).await.unwrap()).await;
    assert!(refused.state_reason.contains("two bots are named"), "{refused:?}");
    assert_eq!(ladder.entrants().await, before);
}

#[tokio::test]
async fn a_version_that_a_referee_found_and_that_is_refused_costs_neither_the_bot_nor_the_referee()
{
    let ladder = Ladder::new(1998).await;
    for number in 0..2 {
        let namesake = Player { name: format!("{} v2", player(number).name), ..player(9) };
        ladder.add(Entrant { player: Some(namesake), ..Default::default() }).await.unwrap();
    }
    let (before, mut league) = (ladder.entrants().await, ladder.server.league());
    let request = LeaseMatchRequest { worker: "w".into(), ..Default::default() };
    let lease = league.lease_match(request).await.unwrap().into_inner().lease.unwrap();
    let seat = lease.content_hashes.iter().position(|hash| hash == "first").unwrap();
    let request = ReportMatchRequest {
        lease_token: lease.token,
        report: Some(report_match_request::Report::Error(MatchError::default())),
        content_hashes: [(seat as u32, "second".into())].into(),
    };
    assert!(league.report_match(request).await.unwrap().into_inner().accepted);
    assert_eq!(ladder.entrants().await, before);
}
