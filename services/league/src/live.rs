//! `LiveService`, which shows matches in play. They go through the store, so any replica can.

use std::time::Duration;

use agon_proto::v1::live_service_server::LiveService;
use agon_proto::v1::{self, ListedLiveMatch, Role, WatchMatchResponse};
use agon_runtime::{HEARTBEAT, page, status};
use prost::Message;
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

use crate::access::Caller;
use crate::context::{Answer, Context, Watcher};
use crate::id::{MatchId, Token};
use crate::store::lookup::{find, load};
use crate::store::tables::{entrants, live};

const MAX_MATCH_BYTES: usize = 1 << 20;
/// How often a watched match is looked at.
const POLL: Duration = Duration::from_millis(150);
/// How long a match counts as watched. A watcher says so again half-way through.
const WATCHED: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Live {
    pub context: Context,
}

#[tonic::async_trait]
impl LiveService for Live {
    type WatchMatchStream = ReceiverStream<Result<WatchMatchResponse>>;

    async fn list_live_matches(
        &self,
        request: Request<v1::ListLiveMatchesRequest>,
    ) -> Answer<v1::ListLiveMatchesResponse> {
        let request = request.into_inner();
        let first = page::place(&request.page_token)?.unwrap_or(0);
        let size = page::size(request.page_size, 100, 1000);
        let mut snapshot = self.context.store.read().await?;
        let tournament = find(&mut snapshot, &request.tournament_id).await?.id;
        let found = live::list(&mut snapshot, tournament, first, size + 1).await?;
        let mut matches = Vec::new();
        for listed in found.iter().take(size) {
            let mut players = Vec::new();
            for entrant in &listed.seats {
                players.push(entrants::get(&mut snapshot, tournament, *entrant).await?.name());
            }
            let match_id = MatchId { tournament, number: listed.number }.to_string();
            matches.push(ListedLiveMatch { match_id, players, moves: listed.moves });
        }
        let next_page_token = found.get(size).map(|it| it.number.to_string()).unwrap_or_default();
        Ok(Response::new(v1::ListLiveMatchesResponse { matches, next_page_token }))
    }

    async fn watch_match(
        &self,
        request: Request<v1::WatchMatchRequest>,
    ) -> Answer<Self::WatchMatchStream> {
        let text = &request.get_ref().match_id;
        let id = MatchId::read(text)?;
        let mut snapshot = self.context.store.read().await?;
        let row = load(&mut snapshot, id.tournament).await?;
        if live::moves(&mut snapshot, id).await?.is_none() {
            return Err(status::not_found("match", text, format!("game {id} is not in play")));
        }
        let secrets_withheld = agon_runtime::identity(&request).role() != Role::Admin
            && Caller::of(&request).must_withhold_secrets(&mut snapshot, &row).await?;

        let follow = |watcher| self.clone().follow_match(id, secrets_withheld, watcher);
        Ok(Response::new(self.context.stream(follow)))
    }

    async fn publish_match(
        &self,
        request: Request<v1::PublishMatchRequest>,
    ) -> Answer<v1::PublishMatchResponse> {
        let request = request.into_inner();
        let token = Token::read(&request.lease_token)?;
        let shown = request.r#match.unwrap_or_default();
        if shown.record.as_ref().is_none_or(|record| record.id != token.id.to_string()) {
            return Err(status::invalid("match", format!("this is not match {}", token.id)));
        }
        if shown.encoded_len() > MAX_MATCH_BYTES {
            let cause = format!("a match in play has at most {MAX_MATCH_BYTES} bytes");
            return Err(status::invalid("match", cause));
        }
        let mut transaction = self.context.store.write_unsynced().await?;
        let watched = live::publish(&mut transaction, &token, &shown).await?;
        transaction.commit().await?;
        Ok(Response::new(v1::PublishMatchResponse { watched }))
    }
}

impl Live {
    /// Sends a match each time that it has changed, and as a heartbeat, until it is no longer in play.
    async fn follow_match(
        self,
        id: MatchId,
        secrets_withheld: bool,
        watcher: Watcher<WatchMatchResponse>,
    ) -> Result<()> {
        let (mut sent, mut sent_at, mut remind_at) = (None, Instant::now(), Instant::now());
        loop {
            let mut snapshot = self.context.store.read().await?;
            let Some(moves) = live::moves(&mut snapshot, id).await? else { return Ok(()) };
            let is_news = sent.replace(moves) != Some(moves) || sent_at.elapsed() >= HEARTBEAT;
            let news = if is_news { Some(live::get(&mut snapshot, id).await?) } else { None };
            drop(snapshot);
            if let Some(mut shown) = news {
                if secrets_withheld {
                    (shown.view, shown.drawing) = (None, String::new());
                }
                let _ = watcher.send(Ok(WatchMatchResponse { r#match: Some(shown) })).await;
                sent_at = Instant::now();
            }
            tokio::time::sleep(POLL).await;
            if remind_at <= Instant::now() {
                let mut transaction = self.context.store.write_unsynced().await?;
                live::watch(&mut transaction, id, WATCHED).await?;
                transaction.commit().await?;
                remind_at = Instant::now() + WATCHED / 2;
            }
        }
    }
}
