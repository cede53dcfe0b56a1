//! A set of services, ready to be called in this process or served on a socket.

use std::sync::Arc;

use agon_proto::v1::access_service_server::{self, AccessService, AccessServiceServer};
use agon_proto::v1::analysis_service_server::{self, AnalysisService, AnalysisServiceServer};
use agon_proto::v1::catalog_service_server::{self, CatalogService, CatalogServiceServer};
use agon_proto::v1::dial_in_service_server::{self, DialInService, DialInServiceServer};
use agon_proto::v1::gateway_service_server::{self, GatewayService, GatewayServiceServer};
use agon_proto::v1::league_service_server::{self, LeagueService, LeagueServiceServer};
use agon_proto::v1::live_service_server::{self, LiveService, LiveServiceServer};
use agon_proto::v1::overview_service_server::{self, OverviewService, OverviewServiceServer};
use agon_proto::v1::player_service_server::{self, PlayerService, PlayerServiceServer};
use agon_proto::v1::referee_service_server::{self, RefereeService, RefereeServiceServer};
use agon_proto::v1::rules_service_server::{self, RulesService, RulesServiceServer};
use agon_proto::v1::season_service_server::{self, SeasonService, SeasonServiceServer};
use agon_proto::v1::solver_service_server::{self, SolverService, SolverServiceServer};
use agon_proto::v1::submission_service_server::{self, SubmissionService, SubmissionServiceServer};
use tonic::service::Routes;

use super::health::Health;
use crate::client::channel::Channel;
use crate::client::shortcut::{Seats, Shortcuts};
use crate::gate::{Gate, TokenVerifier};
use crate::grpc::MAX_MESSAGE_BYTES;
use crate::replay_size::SizedReplays;

/// A set of services, at most one of each kind.
#[derive(Clone, Debug, Default)]
pub struct Services {
    pub(crate) routes: Routes,
    pub(crate) names: Vec<&'static str>,
    pub(crate) verifier: TokenVerifier,
    pub(crate) health: Health,
    shortcuts: Shortcuts,
}

macro_rules! servers {
    ($($(#[$doc:meta])* $name:ident: $module:ident, $service:ident, $server:ident;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, service: impl $service) -> Self {
            let server = $server::new(service).max_decoding_message_size(MAX_MESSAGE_BYTES);
            self.routes = self.routes.add_service(server);
            self.names.push($module::SERVICE_NAME);
            self
        }
    )*};
}

impl Services {
    servers! {

        /// Adds a Player service.
        player: player_service_server, PlayerService, PlayerServiceServer;
        /// Adds a Gateway service.
        gateway: gateway_service_server, GatewayService, GatewayServiceServer;
        /// Adds a Referee service.
        referee: referee_service_server, RefereeService, RefereeServiceServer;
        /// Adds a Solver service.
        solver: solver_service_server, SolverService, SolverServiceServer;
        /// Adds a League service.
        league: league_service_server, LeagueService, LeagueServiceServer;
        /// Adds a Live service.
        live: live_service_server, LiveService, LiveServiceServer;
        /// Adds an Overview service.
        overview: overview_service_server, OverviewService, OverviewServiceServer;
        /// Adds an Access service.
        access: access_service_server, AccessService, AccessServiceServer;
        /// Adds a Submission service.
        submission: submission_service_server, SubmissionService, SubmissionServiceServer;
        /// Adds an Analysis service.
        analysis: analysis_service_server, AnalysisService, AnalysisServiceServer;
        /// Adds a Catalog service.
        catalog: catalog_service_server, CatalogService, CatalogServiceServer;
        /// Adds a DialIn service.
        dial_in: dial_in_service_server, DialInService, DialInServiceServer;
        /// Adds a Season service.
        season: season_service_server, SeasonService, SeasonServiceServer;
    }

    /// Adds a Rules service.
    #[must_use]
    pub fn rules(mut self, service: impl RulesService) -> Self {
        let service = Arc::new(service);
        self.shortcuts.rules = Some(service.clone());
        let server = RulesServiceServer::new(SizedReplays(service))
            .max_decoding_message_size(MAX_MESSAGE_BYTES);
        self.routes = self.routes.add_service(server);
        self.names.push(rules_service_server::SERVICE_NAME);
        self
    }

    /// Adds a Player service whose seats a referee in this process may take with no encoding.
    #[must_use]
    pub fn seats(mut self, service: impl PlayerService + Seats + Clone) -> Self {
        self.shortcuts.seats = Some(Arc::new(service.clone()));
        self.player(service)
    }

    /// Has `verifier` decide who calls all these services, on a socket and as a visitor.
    #[must_use]
    pub fn with_verifier(self, verifier: TokenVerifier) -> Self {
        Self { verifier, ..self }
    }

    /// What decides who their callers are.
    pub fn verifier(&self) -> &TokenVerifier {
        &self.verifier
    }

    /// Where to say that they cannot do their job.
    pub fn health(&self) -> &Health {
        &self.health
    }

    /// A channel that calls these services in this process, with no socket.
    pub fn channel(&self) -> Channel {
        Channel::in_process(self.routes.clone().prepare(), self.shortcuts.clone())
    }

    /// The same, for calls made on a visitor's behalf: they count as having crossed the network.
    pub fn visitor_channel(&self) -> Channel {
        Channel::through(Gate {
            routes: self.routes.clone().prepare(),
            verifier: self.verifier.clone(),
        })
    }
}
