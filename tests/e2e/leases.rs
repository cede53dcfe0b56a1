//! LeagueService as referees and watchers use it, with made-up records.

use std::time::Duration;

use agon_league::League;
use agon_proto::v1::league_service_client::LeagueServiceClient;
use agon_proto::v1::player::Source;
use agon_proto::v1::report_match_request::Report;
use agon_proto::v1::*;
use agon_runtime::{Channel, Listener, Services, Stop};
use tonic::Code;

use crate::harness::Folder;

/// A league on a loopback socket.
struct Served {
    client: LeagueServiceClient<Channel>,
    in_process: Channel,
    folder: Folder,
}

fn entrant(name: &str) -> Entrant {
    let player = Player {
        name: name.into(),
        source: Some(Source::Gateway(name.into())),
        ..Default::default()
    };
    Entrant { player: Some(player), ..Entrant::default() }
}

fn request(format: Format, rounds: u32, names: &[&str]) -> CreateTournamentRequest {
    let sprt = (format == Format::Sprt).then(|| SprtSpec { elo1: 200.0, ..SprtSpec::default() });
    let spec = TournamentSpec {
        game: "connect4".into(),
        format: format.into(),
        rounds,
        sprt,
        ..Default::default()
    };
    CreateTournamentRequest {
        spec: Some(spec),
        entrants: names.iter().copied().map(entrant).collect(),
        ..Default::default()
    }
}

/// A record of the leased match, which `winner` wins.
fn won(lease: &Lease, winner: &str) -> Report {
    let spec = lease.r#match.clone().unwrap();
    let players: Vec<_> = spec.players.into_iter().map(|player| player.name).collect();
    let seat =
        |name: &String| SeatResult { rank: 1 + u32::from(name != winner), ..SeatResult::default() };
    let outcome =
        Some(Outcome { reason: "four".into(), seats: players.iter().map(seat).collect() });
    Report::Record(Record { version: 1, id: spec.id, players, outcome, ..Record::default() })
}

fn error() -> Report {
    Report::Error(MatchError { message: "the roof fell in".into(), ..MatchError::default() })
}

impl Served {
    async fn new(lease_duration: Duration) -> Self {
        let folder = Folder::new();
        let store = folder.store().await;
        let rules = Services::default().rules(agon_rules::Rules::default()).channel();
        let league = League::new(store, rules, Stop::default()).with_lease_duration(lease_duration);
        let services = league.services(Services::default());
        let listener = Listener::bind(([127, 0, 0, 1], 0).into()).await.unwrap();
        let client = Channel::to(&listener.address().to_string()).unwrap().league();
        let in_process = services.channel();
        tokio::spawn(listener.serve(services, Stop::default()));
        Self { client, in_process, folder }
    }

    async fn with(format: Format, rounds: u32, names: &[&str]) -> Self {
        let mut served = Self::new(Duration::from_secs(3600)).await;
        served.client.create_tournament(request(format, rounds, names)).await.unwrap();
        served
    }

    async fn try_lease(&mut self, wait: Duration) -> Option<Lease> {
        let wait = Some(agon_proto::time::to_proto(wait));
        let request = LeaseMatchRequest { worker: "w".into(), wait, ..Default::default() };
        self.client.lease_match(request).await.unwrap().into_inner().lease
    }

    async fn lease(&mut self) -> Lease {
        self.try_lease(Duration::from_secs(20)).await.unwrap()
    }

    async fn report(&mut self, lease: &Lease, report: Report) -> bool {
        let request = ReportMatchRequest {
            lease_token: lease.token.clone(),
            report: Some(report),
            ..Default::default()
        };
        self.client.report_match(request).await.unwrap().into_inner().accepted
    }

    async fn progress(&mut self) -> Progress {
        let found = self.client.get_tournament(GetTournamentRequest::default()).await.unwrap();
        found.into_inner().tournament.unwrap().progress.unwrap()
    }
}

#[tokio::test]
async fn a_lease_that_runs_out_is_no_try_and_its_late_report_changes_nothing() {
    let mut league = Served::new(Duration::ZERO).await;
    league.client.create_tournament(request(Format::RoundRobin, 1, &["a", "b"])).await.unwrap();
    let stale = league.lease().await;
    let mut fresh = league.lease().await;
    for _ in 0..10 {
        fresh = league.lease().await;
        assert_eq!(fresh.r#match, stale.r#match);
    }
    let lease_tokens = vec![stale.token.clone(), fresh.token.clone(), "junk".into()];
    let renewed = league.client.renew_leases(RenewLeasesRequest { lease_tokens }).await.unwrap();
    assert_eq!(renewed.get_ref().lost_tokens, [&stale.token, "junk"]);

    assert!(!league.report(&stale, won(&stale, "a")).await);
    assert!(league.report(&fresh, won(&fresh, "b")).await);
    assert!(!league.report(&fresh, won(&fresh, "a")).await);
    let standings =
        league.client.get_standings(GetStandingsRequest::default()).await.unwrap().into_inner();
    assert_eq!((standings.games, standings.standings[0].name.as_str()), (1, "b"));
}

#[tokio::test]
async fn a_record_that_is_not_the_matchs_is_refused_and_the_lease_still_holds() {
    let mut league = Served::with(Format::RoundRobin, 1, &["a", "b"]).await;
    let lease = league.lease().await;
    let Report::Record(good) = won(&lease, "a") else { unreachable!() };
    for bad in [
        Record { id: "1-2".into(), ..good.clone() },
        Record { version: 2, ..good.clone() },
        Record { outcome: Some(Outcome::default()), ..good.clone() },
    ] {
        let request = ReportMatchRequest {
            lease_token: lease.token.clone(),
            report: Some(Report::Record(bad)),
            ..Default::default()
        };
        assert_eq!(
            league.client.report_match(request).await.unwrap_err().code(),
            Code::InvalidArgument
        );
    }
    assert!(league.report(&lease, Report::Record(good)).await);
}

#[tokio::test]
async fn a_match_that_keeps_failing_is_given_up_and_only_a_format_that_needs_it_pauses() {
    let fail = |format, state| async move {
        let mut league = Served::with(format, 1, &["a", "b"]).await;
        let sound = league.lease().await;
        league.report(&sound, won(&sound, "a")).await;
        for _ in 0..4 {
            let lease = league.lease().await;
            assert!(league.report(&lease, error()).await);
        }
        let progress = league.progress().await;
        assert_eq!((progress.state(), progress.played, progress.failed), (state, 1, 1));
        assert_eq!(progress.failure, "match 1-2: the roof fell in");

        league.client.resume_tournament(ResumeTournamentRequest::default()).await.unwrap();
        let lease = league.lease().await;
        league.report(&lease, won(&lease, "a")).await;
        let progress = league.progress().await;
        assert_eq!(
            (progress.state(), progress.played, progress.failed),
            (TournamentState::Finished, 2, 0)
        );
    };
    tokio::join!(
        fail(Format::RoundRobin, TournamentState::Finished),
        fail(Format::Swiss, TournamentState::Paused)
    );
}

#[tokio::test]
async fn an_sprt_counts_pairs_as_they_were_scheduled_and_not_as_they_finish() {
    let mut league = Served::with(Format::Sprt, 0, &["new", "old"]).await;
    let mut leases = Vec::new();
    for _ in 0..80 {
        leases.push(league.lease().await);
    }
    // The quick games, which would decide for the new bot on their own, come back first.
    for lease in &leases[40..] {
        league.report(lease, won(lease, "new")).await;
    }
    assert_eq!(league.progress().await.sprt.unwrap().pentanomial, [0; 5]);
    for lease in &leases[..40] {
        league.report(lease, won(lease, "old")).await;
    }
    let progress = league.progress().await;
    let sprt = progress.sprt.unwrap();
    assert_eq!((sprt.verdict(), sprt.pentanomial[0] * 2), (Verdict::H0, progress.played));
    let stored =
        league.client.list_records(ListRecordsRequest::default()).await.unwrap().into_inner();
    assert_eq!(stored.records.len() as u64, progress.played);
}

#[tokio::test]
async fn a_watcher_that_comes_back_with_its_cursor_misses_nothing() {
    let mut league = Served::with(Format::RoundRobin, 1, &["a", "b", "c"]).await;
    let (mut cursor, mut seen) = (Some(0), Vec::new());
    for _ in 0..3 {
        let (first, second) = (league.lease().await, league.lease().await);
        league.report(&second, won(&second, "a")).await;
        league.report(&first, won(&first, "a")).await;
        let request = WatchTournamentRequest { cursor, ..WatchTournamentRequest::default() };
        let mut stream = league.client.watch_tournament(request).await.unwrap().into_inner();
        let news = stream.message().await.unwrap().unwrap();
        cursor = Some(news.cursor);
        seen.extend(news.records.into_iter().map(|record| record.id));
    }
    assert_eq!(seen, ["1-2", "1-1", "1-4", "1-3", "1-6", "1-5"]);
}

#[tokio::test]
async fn a_watcher_that_stops_reading_slows_nobody_and_misses_nothing() {
    let mut league = Served::with(Format::RoundRobin, 50, &["a", "b"]).await;
    let watch = WatchTournamentRequest { cursor: Some(0), ..WatchTournamentRequest::default() };
    let mut stalled = league.client.watch_tournament(watch).await.unwrap().into_inner();
    // Together they are several times what the connection and the league will hold for it.
    let warnings = vec![Warning { seat: 0, message: "w".repeat(200 << 10) }];
    for _ in 0..100 {
        let lease = league.lease().await;
        let Report::Record(record) = won(&lease, "a") else { unreachable!() };
        let record = Record { warnings: warnings.clone(), ..record };
        assert!(league.report(&lease, Report::Record(record)).await);
    }
    assert_eq!(league.progress().await.state(), TournamentState::Finished);
    let mut seen = Vec::new();
    while let Some(news) = stalled.message().await.unwrap() {
        seen.extend(news.records.into_iter().map(|record| record.id));
    }
    assert_eq!(seen, (1..=100).map(|number| format!("1-{number}")).collect::<Vec<_>>());
}

#[tokio::test(flavor = "multi_thread")]
async fn replicas_that_lease_at_once_store_each_match_once_whatever_shares_a_commit() {
    let mut first = Served::with(Format::RoundRobin, 20, &["a", "b", "c", "d"]).await;
    let rules = Services::default().rules(agon_rules::Rules::default()).channel();
    let second = League::new(first.folder.store().await, rules, Stop::default());
    let replicas = [first.client.clone(), second.services(Services::default()).channel().league()];
    let mut referees = tokio::task::JoinSet::new();
    for mut league in replicas.into_iter().cycle().take(24) {
        referees.spawn(async move {
            let (mut played, ask) =
                (0, LeaseMatchRequest { worker: "w".into(), ..Default::default() });
            while let Some(lease) =
                league.lease_match(ask.clone()).await.unwrap().into_inner().lease
            {
                let lease_token = lease.token.clone();
                let good = ReportMatchRequest {
                    lease_token,
                    report: Some(won(&lease, "a")),
                    ..Default::default()
                };
                let bad = ReportMatchRequest {
                    report: Some(Report::Record(Record::default())),
                    ..good.clone()
                };
                assert_eq!(
                    league.report_match(bad).await.unwrap_err().code(),
                    Code::InvalidArgument
                );
                for is_first in [true, false] {
                    assert_eq!(
                        league.report_match(good.clone()).await.unwrap().get_ref().accepted,
                        is_first
                    );
                }
                played += 1;
            }
            played
        });
    }
    assert_eq!(referees.join_all().await.into_iter().sum::<u32>(), 240);
    let progress = first.progress().await;
    assert_eq!((progress.state(), progress.played), (TournamentState::Finished, 240));
}

#[tokio::test]
async fn tournaments_take_turns_and_are_listed_in_pages() {
    let mut league = Served::with(Format::RoundRobin, 9, &["a", "b"]).await;
    league.client.create_tournament(request(Format::RoundRobin, 9, &["a", "b"])).await.unwrap();
    let (first, second) = (league.lease().await, league.lease().await);
    assert_eq!([first, second].map(|lease| lease.r#match.unwrap().id), ["1-1", "2-1"]);

    let mut request = ListTournamentsRequest { page_size: 1, ..Default::default() };
    for id in ["2", "1"] {
        let page = league.client.list_tournaments(request.clone()).await.unwrap().into_inner();
        assert_eq!(page.tournaments.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), [id]);
        request.page_token = page.next_page_token;
    }
    assert_eq!(request.page_token, "");
}

#[tokio::test]
async fn a_command_neither_comes_nor_goes_over_the_network() {
    let mut league = Served::new(Duration::from_secs(60)).await;
    let mut local = request(Format::Ladder, 0, &["a", "b"]);
    local.entrants[0].program =
        Some(LocalProgram { run: "./a.py".into(), directory: "/home".into() });
    let refused = league.client.create_tournament(local.clone()).await.unwrap_err();
    assert_eq!(refused.code(), Code::PermissionDenied);

    local.local = Some(LocalSetup::default());
    league.in_process.league().create_tournament(local.clone()).await.unwrap();
    let add = AddEntrantRequest {
        tournament_id: "1".into(),
        entrant: local.entrants.first().cloned(),
        ..Default::default()
    };
    assert_eq!(league.client.add_entrant(add).await.unwrap_err().code(), Code::PermissionDenied);
    let seen = league.client.get_tournament(GetTournamentRequest::default()).await.unwrap();
    assert!(!format!("{seen:?}").contains("a.py"));
    assert_eq!(league.try_lease(Duration::ZERO).await, None);
    let resumed = league.client.resume_tournament(ResumeTournamentRequest::default()).await;
    assert_eq!(resumed.unwrap_err().code(), Code::FailedPrecondition);
}

#[tokio::test]
async fn a_tournament_that_makes_no_sense_is_refused_with_the_cause() {
    let mut league = Served::new(Duration::from_secs(60)).await;
    let with = |change: fn(&mut TournamentSpec)| {
        let mut request = request(Format::RoundRobin, 1, &["a", "b"]);
        change(request.spec.as_mut().unwrap());
        request
    };
    let crowd: Vec<String> = (0..2001).map(|number| number.to_string()).collect();
    for (request, cause) in [
        (with(|spec| spec.game = "go".into()), "unknown game"),
        (with(|spec| _ = spec.options.insert("depth".into(), "3".into())), "depth"),
        (with(|spec| spec.seats = 3), "not 3"),
        (with(|spec| spec.format = 77), "77"),
        (with(|spec| spec.set_format(Format::Sprt)), "needs its bounds"),
        (with(|spec| spec.rounds = u32::MAX), "rounds"),
        (request(Format::Swiss, 1, &["a", "a"]), "two bots are named"),
        (request(Format::Swiss, 1, &["a", " "]), "name"),
        (request(Format::Swiss, 1, &["a"]), "2 or more"),
        (
            request(Format::Swiss, 1, &crowd.iter().map(String::as_str).collect::<Vec<_>>()),
            "at most",
        ),
    ] {
        let refusal = league.client.create_tournament(request).await.unwrap_err();
        assert!(
            agon_runtime::status::is_refusal(&refusal) && refusal.message().contains(cause),
            "{refusal}"
        );
    }
    let listed = league.client.list_tournaments(ListTournamentsRequest::default()).await.unwrap();
    assert_eq!(listed.get_ref().tournaments, []);
}

#[tokio::test]
async fn a_spectator_sees_a_games_secrets_only_when_no_match_is_left_to_play() {
    let mut league = Served::new(Duration::from_secs(3600)).await;
    let mut create = request(Format::RoundRobin, 1, &["a", "b"]);
    let options = [("rule".to_owned(), "odd(previous2)".to_owned())];
    let spec = create.spec.as_mut().unwrap();
    (spec.game, spec.seed, spec.options) = ("eleusis".into(), Some(918_273_645), options.into());
    league.client.create_tournament(create).await.unwrap();

    for is_last in [false, true] {
        let lease = league.lease().await;
        let Opening { options, seed, .. } = lease.r#match.clone().unwrap().opening.unwrap();
        let Report::Record(record) = won(&lease, "a") else { unreachable!() };
        let stated = RecordedMove {
            r#move: "rule:my guess".into(),
            public_move: "rule:?".into(),
            log: "my hand".into(),
            ..RecordedMove::default()
        };
        league
            .report(&lease, Report::Record(Record { options, seed, moves: vec![stated], ..record }))
            .await;

        let client = &mut league.client;
        let watch = WatchTournamentRequest { cursor: Some(0), ..WatchTournamentRequest::default() };
        let seen = format!(
            "{:?} {:?} {:?} {:?} {:?}",
            client.get_tournament(GetTournamentRequest::default()).await.unwrap(),
            client.list_tournaments(ListTournamentsRequest::default()).await.unwrap(),
            client.get_record(GetRecordRequest { match_id: "1-1".into() }).await.unwrap(),
            client.list_records(ListRecordsRequest::default()).await.unwrap(),
            client.watch_tournament(watch).await.unwrap().into_inner().message().await.unwrap(),
        );
        for secret in ["odd(previous2)", "918273645", &seed.to_string(), "my guess", "my hand"] {
            assert_eq!(seen.contains(secret), is_last, "{secret}");
        }
    }
}
