//! Who may call each method. One that has no row here is refused to everyone.

use std::collections::HashMap;
use std::sync::LazyLock;

use agon_proto::v1::Role::{self, Admin, Entrant, Viewer, Worker};

use crate::grpc::contract::METHODS;

/// Needs no token.
const PUBLIC: &[Role] = &[];
const EVERYONE: &[Role] = &[Viewer, Entrant, Worker, Admin];
const ENTRANTS: &[Role] = &[Entrant, Admin];
const WORKERS: &[Role] = &[Worker, Admin];
const ADMINS: &[Role] = &[Admin];

/// Where a role is not enough, as for whose bot it is, the handler checks the rest.
const TABLE: &[(&str, &[Role])] = &[
    ("/grpc.health.v1.Health/Check", PUBLIC),
    ("/grpc.health.v1.Health/Watch", PUBLIC),
    ("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", EVERYONE),
    ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", EVERYONE),
    // Access
    ("/agon.v1.AccessService/GetIdentity", EVERYONE),
    ("/agon.v1.AccessService/CreateToken", ADMINS),
    ("/agon.v1.AccessService/RedeemSignInCode", PUBLIC),
    ("/agon.v1.AccessService/ListTokens", ADMINS),
    ("/agon.v1.AccessService/RevokeToken", ADMINS),
    // Analysis
    ("/agon.v1.AnalysisService/SaveAnalysis", WORKERS),
    ("/agon.v1.AnalysisService/GetAnalysis", EVERYONE),
    ("/agon.v1.AnalysisService/ListAccuracies", EVERYONE),
    // Catalog
    ("/agon.v1.CatalogService/AddGame", ADMINS),
    ("/agon.v1.CatalogService/ListAddedGames", EVERYONE),
    // DialIn
    ("/agon.v1.DialInService/Join", ENTRANTS),
    ("/agon.v1.DialInService/EnterLadder", ENTRANTS),
    ("/agon.v1.DialInService/ListOnlineBots", EVERYONE),
    // Gateway
    ("/agon.v1.GatewayService/HoldBundle", WORKERS),
    ("/agon.v1.GatewayService/LoadGame", WORKERS),
    // League
    ("/agon.v1.LeagueService/CreateTournament", ADMINS),
    ("/agon.v1.LeagueService/GetTournament", EVERYONE),
    ("/agon.v1.LeagueService/ListTournaments", EVERYONE),
    ("/agon.v1.LeagueService/WatchTournament", EVERYONE),
    ("/agon.v1.LeagueService/PauseTournament", ADMINS),
    ("/agon.v1.LeagueService/ResumeTournament", ADMINS),
    ("/agon.v1.LeagueService/FinishTournament", ADMINS),
    ("/agon.v1.LeagueService/AddEntrant", ADMINS),
    ("/agon.v1.LeagueService/RetireEntrant", ENTRANTS),
    ("/agon.v1.LeagueService/DisqualifyEntrant", ADMINS),
    ("/agon.v1.LeagueService/RerunEntrant", ADMINS),
    ("/agon.v1.LeagueService/GetStandings", EVERYONE),
    ("/agon.v1.LeagueService/GetCrosstable", EVERYONE),
    ("/agon.v1.LeagueService/GetRecord", EVERYONE),
    ("/agon.v1.LeagueService/ListRecords", EVERYONE),
    ("/agon.v1.LeagueService/LeaseMatch", WORKERS),
    ("/agon.v1.LeagueService/RenewLeases", WORKERS),
    ("/agon.v1.LeagueService/ReportMatch", WORKERS),
    ("/agon.v1.LeagueService/ReleaseLeases", WORKERS),
    // Live
    ("/agon.v1.LiveService/ListLiveMatches", EVERYONE),
    ("/agon.v1.LiveService/WatchMatch", EVERYONE),
    ("/agon.v1.LiveService/PublishMatch", WORKERS),
    // Overview
    ("/agon.v1.OverviewService/GetOverview", EVERYONE),
    ("/agon.v1.OverviewService/GetMeetings", EVERYONE),
    ("/agon.v1.OverviewService/ListResults", EVERYONE),
    ("/agon.v1.OverviewService/GetBracket", EVERYONE),
    ("/agon.v1.OverviewService/GetHistory", EVERYONE),
    ("/agon.v1.OverviewService/GetConduct", EVERYONE),
    // Player: its answers hold every bot's logs.
    ("/agon.v1.PlayerService/Play", WORKERS),
    ("/agon.v1.PlayerService/GetBot", WORKERS),
    // Referee
    ("/agon.v1.RefereeService/PlayMatch", EVERYONE),
    // Rules
    ("/agon.v1.RulesService/ListGames", EVERYONE),
    ("/agon.v1.RulesService/GetGame", EVERYONE),
    ("/agon.v1.RulesService/Start", EVERYONE),
    ("/agon.v1.RulesService/Apply", EVERYONE),
    ("/agon.v1.RulesService/Replay", EVERYONE),
    ("/agon.v1.RulesService/Render", EVERYONE),
    ("/agon.v1.RulesService/DrawOpenings", EVERYONE),
    ("/agon.v1.RulesService/ParseOpenings", EVERYONE),
    ("/agon.v1.RulesService/EndSession", WORKERS),
    ("/agon.v1.RulesService/Search", EVERYONE),
    ("/agon.v1.RulesService/CountMoves", EVERYONE),
    ("/agon.v1.RulesService/ExportMatch", EVERYONE),
    // Season
    ("/agon.v1.SeasonService/CloseLadder", ADMINS),
    ("/agon.v1.SeasonService/CreateChallenge", ENTRANTS),
    ("/agon.v1.SeasonService/GetQueue", EVERYONE),
    ("/agon.v1.SeasonService/DeleteTournament", ADMINS),
    ("/agon.v1.SeasonService/DeleteEntrant", ADMINS),
    ("/agon.v1.SeasonService/ReleaseName", ADMINS),
    ("/agon.v1.SeasonService/GetSettings", EVERYONE),
    ("/agon.v1.SeasonService/UpdateSettings", ADMINS),
    // Solver
    ("/agon.v1.SolverService/Solve", EVERYONE),
    ("/agon.v1.SolverService/Analyze", EVERYONE),
    // Submission
    ("/agon.v1.SubmissionService/UploadBundle", ENTRANTS),
    ("/agon.v1.SubmissionService/SubmitBot", ENTRANTS),
    ("/agon.v1.SubmissionService/CheckBot", ENTRANTS),
    ("/agon.v1.SubmissionService/FetchBundle", WORKERS),
    ("/agon.v1.SubmissionService/StoreBuild", WORKERS),
    ("/agon.v1.SubmissionService/LeaseCheck", WORKERS),
    ("/agon.v1.SubmissionService/RenewCheck", WORKERS),
    ("/agon.v1.SubmissionService/ReportCheck", WORKERS),
    ("/agon.v1.SubmissionService/GetSubmission", EVERYONE),
    ("/agon.v1.SubmissionService/ListSubmissions", EVERYONE),
];

/// What a call counts as, for a caller's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    /// One of the many that a match is made of.
    Light,
    /// It reads or writes the store.
    Ordinary,
    /// It keeps a processor busy for as long as it is open.
    Heavy,
}

/// What the gate knows of a method.
#[derive(Clone, Copy, Debug)]
pub struct MethodPolicy {
    pub path: &'static str,
    pub roles: &'static [Role],
    pub weight: Weight,
}

static RULES: LazyLock<HashMap<&str, MethodPolicy>> = LazyLock::new(|| {
    let rule = |&(path, roles)| (path, MethodPolicy { path, roles, weight: weight(path) });
    TABLE.iter().map(rule).collect()
});

fn weight(path: &str) -> Weight {
    let is_of = |service| path.starts_with(service);
    let is_seat = METHODS.get(path).is_some_and(|it| it.takes_stream && it.gives_stream);
    if is_of("/agon.v1.SolverService/")
        || is_of("/agon.v1.RefereeService/")
        || ["Openings", "/Search", "/CountMoves", "/ExportMatch"]
            .iter()
            .any(|it| path.ends_with(it))
    {
        Weight::Heavy
    } else if is_of("/agon.v1.RulesService/Replay") {
        Weight::Ordinary
    } else if is_seat || is_of("/agon.v1.RulesService/") || is_of("/grpc.health.") {
        Weight::Light
    } else {
        Weight::Ordinary
    }
}

impl MethodPolicy {
    pub fn of(path: &str) -> Option<Self> {
        RULES.get(path).copied()
    }

    pub fn is_public(&self) -> bool {
        self.roles.is_empty()
    }

    /// Such as `RulesService/Apply`.
    pub fn name(&self) -> &'static str {
        self.path.rsplit('.').next().unwrap_or(self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_of_the_contract_has_one_row_and_all_but_one_need_a_token() {
        let mut ours: Vec<_> = TABLE.iter().filter(|row| row.0.starts_with("/agon.")).collect();
        ours.sort();
        let mut methods: Vec<_> = METHODS.keys().collect();
        methods.sort();
        assert_eq!(ours.iter().map(|row| row.0).collect::<Vec<_>>(), methods);
        let public: Vec<_> = ours.iter().filter(|row| !row.1.contains(&Admin)).collect();
        assert_eq!(public, [&&("/agon.v1.AccessService/RedeemSignInCode", PUBLIC)]);
    }
}
