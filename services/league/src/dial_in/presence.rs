//! Records in the store which connections this replica holds.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use tonic::Result;

use super::DialIn;
use crate::store::tables::bot_connections::{self, Bot, Replica};
use crate::store::tables::tournaments;

/// Several of these fit in [`EXPIRY`], so one slow write loses nothing.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How long a replica's rows stay valid if it does not renew them.
const EXPIRY: Duration = Duration::from_secs(10);
/// The least time between writes, so that connections that open together share one.
const WRITE_SPACING: Duration = Duration::from_millis(20);

type Counts = HashMap<Bot, u32>;

impl DialIn {
    /// Notes each change in the registry, and renews the rest, until the league is aborted.
    pub(super) async fn publish_presence(self) {
        let address = self.address.get().map_or("", String::as_str);
        let replica = Replica { id: &self.registry.replica, address };
        // Unset after a write that may or may not have been committed.
        let mut noted = Some(Counts::new());
        let publishing = async {
            loop {
                let counts = self.registry.counts();
                noted = match self.note(&replica, noted.as_ref(), &counts).await {
                    Ok(()) => Some(counts),
                    Err(error) => {
                        tracing::warn!("cannot note who is online: {}", error.message());
                        None
                    }
                };
                sleep(WRITE_SPACING).await;
                let _ = timeout(HEARTBEAT, self.registry.changed.notified()).await;
            }
        };
        tokio::select! {
            () = publishing => {}
            () = self.context.stop.aborted() => {}
        }
    }

    async fn note(
        &self,
        replica: &Replica<'_>,
        noted: Option<&Counts>,
        counts: &Counts,
    ) -> Result<()> {
        let nothing = Counts::new();
        if counts.is_empty() && noted == Some(&nothing) {
            return Ok(());
        }
        let mut transaction = self.context.store.write().await?;
        let renewed = bot_connections::renew(&mut transaction, replica, EXPIRY).await?;
        // Another replica may have deleted this one's rows as expired.
        let noted = noted.filter(|noted| noted.len() as u64 == renewed);
        if noted.is_none() {
            bot_connections::forget(&mut transaction, replica).await?;
        }
        let noted = noted.unwrap_or(&nothing);
        for gone in noted.keys().filter(|bot| !counts.contains_key(bot)) {
            bot_connections::remove(&mut transaction, replica, gone).await?;
        }
        for (bot, count) in counts.iter().filter(|(bot, count)| noted.get(bot) != Some(count)) {
            bot_connections::set(&mut transaction, replica, bot, *count, EXPIRY).await?;
        }
        if counts.keys().any(|bot| !noted.contains_key(bot)) {
            tournaments::wake_for_dial_in(&mut transaction).await?;
        }
        bot_connections::sweep(&mut transaction).await?;
        if noted == counts {
            Ok(transaction.commit().await?)
        } else {
            self.context.commit(transaction).await
        }
    }
}
