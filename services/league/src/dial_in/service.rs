//! `DialInService`, by which a bot connects and enters a ladder.

use agon_proto::v1::dial_in_service_server::DialInService;
use agon_proto::v1::join_request::Event;
use agon_proto::v1::player::Source;
use agon_proto::v1::{self, Entrant, Hello, Identity, Player, Welcome};
use agon_runtime::{identity, page, status};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result, Streaming};

use super::DialIn;
use super::connection::BotConnection;
use crate::context::{Answer, stopping};
use crate::entrants::{limits, names, versions};
use crate::store;
use crate::store::tables::bot_connections::{self, Bot};
use crate::store::tables::tournaments;
use crate::tournaments::ladders::{self, Ladder};
use crate::tournaments::lifecycle;

impl DialIn {
    /// Makes a name the caller's. It nearly always is already, which takes no write.
    async fn claim(&self, name: &str, by: &Identity) -> Result<()> {
        names::check(name)?;
        let owner =
            store::tables::names::owner(&mut *self.context.store.read().await?, name).await?;
        if owner.as_ref() != Some(&by.name) {
            let mut transaction = self.context.store.write().await?;
            names::claim(&mut transaction, name, by).await?;
            transaction.commit().await?;
        }
        Ok(())
    }
}

#[tonic::async_trait]
impl DialInService for DialIn {
    type JoinStream = ReceiverStream<Result<v1::JoinResponse>>;

    async fn join(&self, request: Request<Streaming<v1::JoinRequest>>) -> Answer<Self::JoinStream> {
        let (by, mut said) = (identity(&request), request.into_inner());
        let first = tokio::select! {
            biased;
            () = self.context.stop.draining() => return Err(stopping()),
            first = said.message() => first?.and_then(|first| first.event),
        };
        let Some(Event::Hello(Hello { name, game, heartbeats })) = first else {
            return Err(status::invalid("hello", "the first message must be a hello"));
        };
        self.context.rules.get_game(&game).await?;
        self.claim(&name, &by).await?;

        tracing::debug!(bot = name, game, owner = by.name, "a connection has opened");
        let registration = self.registry.admit(Bot { name, game })?;
        self.registry.publishing.call_once(|| drop(tokio::spawn(self.clone().publish_presence())));
        Ok(Response::new(BotConnection::open(
            registration,
            Welcome { owner: by.name },
            heartbeats,
            said,
            self.context.stop.clone(),
        )))
    }

    async fn enter_ladder(
        &self,
        request: Request<v1::EnterLadderRequest>,
    ) -> Answer<v1::EnterLadderResponse> {
        let by = identity(&request);
        let v1::EnterLadderRequest { name, game, tournament_id, content_hash } =
            request.into_inner();
        versions::check_hash("content_hash", &content_hash)?;
        let (mut transaction, ladder) =
            self.tournaments.write_to_ladder(&tournament_id, &game, &name, &by).await?;
        let mut row = match ladder {
            Ladder::Stored(row) => row,
            Ladder::New(draft) => lifecycle::store(&mut transaction, draft).await?,
        };
        let source = Some(Source::DialIn(name.clone()));
        let player = Some(Player { name, source, ..Player::default() });
        let owner = by.name.clone();
        let entrant = Entrant { player, content_hash, owner, version: 1, ..Entrant::default() };
        let entered = versions::enter(&mut transaction, &mut row, entrant).await?;
        if entered.added {
            ladders::check_in_time(&row, store::now(&mut transaction).await?)?;
        }
        limits::check_share(&mut transaction, &row, &by).await?;
        tournaments::save(&mut transaction, &row).await?;
        self.context.commit(transaction).await?;
        Ok(Response::new(v1::EnterLadderResponse {
            tournament_id: row.id.to_string(),
            entrant: entered.entrant,
            added: entered.added,
        }))
    }

    async fn list_online_bots(
        &self,
        request: Request<v1::ListOnlineBotsRequest>,
    ) -> Answer<v1::ListOnlineBotsResponse> {
        let request = request.get_ref();
        let mut snapshot = self.context.store.read().await?;
        let online = bot_connections::online(&mut snapshot, &request.game).await?;
        let size = page::size(request.page_size, 100, 1000);
        let (mut bots, next_page_token) = page::of(online, &request.page_token, size)?;
        for bot in &mut bots {
            bot.owner =
                store::tables::names::owner(&mut snapshot, &bot.name).await?.unwrap_or_default();
        }
        Ok(Response::new(v1::ListOnlineBotsResponse { bots, next_page_token }))
    }
}
