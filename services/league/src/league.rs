//! Wires a league's parts together, and offers their services.

use std::time::Duration;

use agon_proto::v1::player_service_server::PlayerService;
use agon_proto::v1::{Identity, Token};
use agon_runtime::{Channel, Health, Services, Stop};
use tonic::Result;

use crate::access::Tokens;
use crate::analyses::Analyses;
use crate::catalog::Catalog;
use crate::context::Context;
use crate::dial_in::DialIn;
use crate::entrants::Entrants;
use crate::live::Live;
use crate::overview::Overview;
use crate::queue::Queue;
use crate::season::{self, Season};
use crate::service::LeagueApi;
use crate::store::Store;
use crate::submissions::Submissions;
use crate::tournaments::Tournaments;

const DEFAULT_LEASE: Duration = Duration::from_secs(30);

/// Runs the tournaments of one store. All that lasts is in the store, so any number of leagues may
/// share one, and a league that is killed loses nothing.
#[derive(Clone, Debug)]
pub struct League {
    context: Context,
    tokens: Tokens,
    queue: Queue,
    submissions: Submissions,
    dial_in: DialIn,
    overview: Overview,
}

impl League {
    /// A league that asks `rules` about games. When `stop` drains, calls that wait come to an end.
    pub fn new(store: Store, rules: Channel, stop: Stop) -> Self {
        let context = Context::new(store, rules, stop);
        Self {
            tokens: Tokens::new(context.store.clone()),
            queue: Queue::new(context.clone(), DEFAULT_LEASE),
            submissions: Submissions::new(context.clone(), DEFAULT_LEASE),
            dial_in: DialIn::new(context.clone()),
            overview: Overview::new(context.clone()),
            context,
        }
    }

    /// Sets how long a silent referee keeps a match or a check: 30 seconds otherwise.
    #[must_use]
    pub fn with_lease_duration(mut self, lease_duration: Duration) -> Self {
        self.queue.lease_duration = lease_duration;
        self.submissions.lease_duration = lease_duration;
        self
    }

    /// Adds a league's services to `services`, and has its tokens guard them all. That leaves out
    /// [`dial_in_players`](Self::dial_in_players), since a server has only one `PlayerService`.
    pub fn services(&self, services: Services) -> Services {
        let context = || self.context.clone();
        let tournaments = Tournaments { context: context() };
        let entrants = Entrants { context: context() };
        services
            .league(LeagueApi { tournaments, entrants, queue: self.queue.clone() })
            .access(self.tokens.clone())
            .analysis(Analyses { context: context() })
            .catalog(Catalog { context: context() })
            .dial_in(self.dial_in.clone())
            .live(Live { context: context() })
            .overview(self.overview.clone())
            .season(Season::new(context(), self.tokens.verifier.clone()))
            .submission(self.submissions.clone())
            .with_verifier(self.tokens.verifier.clone())
    }

    /// The bots that have dialled in to this replica, as referees play them.
    pub fn dial_in_players(&self) -> impl PlayerService + use<> {
        self.dial_in.clone()
    }

    /// Says where referees reach this replica, and so the dial-in bots that are connected to it.
    pub fn advertise(&self, address: String) {
        self.dial_in.advertise(address);
    }

    /// Makes a secret that the operator chose into a token, unless it is one already. So every
    /// replica may do this at every start, and a token that has been revoked stays so.
    pub async fn add_initial_token(&self, identity: Identity, secret: &str) -> Result<Token> {
        self.tokens.add_initial(identity, secret).await
    }

    /// Has each scrape of this process's metrics look at the queue.
    pub fn offer_metrics(&self) {
        self.queue.offer_metrics();
    }

    /// Reports to `health` whether the store takes writes. It never returns.
    pub async fn monitor_store(self, health: Health) {
        self.context.store.monitor(&health).await;
    }

    /// Deletes stderr that has outlived its retention, and what an interrupted deletion has left,
    /// now and then until the league stops.
    pub async fn keep_tidy(self) {
        season::keep_tidy(&self.context).await;
    }

    /// Reads the latest large tournaments, so that even the first to ask about one need not wait.
    pub async fn prepare_overviews(&self) {
        self.overview.prepare().await;
    }

    /// Does that now and then, until the league stops.
    pub async fn keep_overviews_prepared(self) {
        self.overview.keep_prepared().await;
    }
}
