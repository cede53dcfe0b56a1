//! A tournament's records, fetched a page at a time, since there may be millions.

use agon_proto::v1::{ListRecordsRequest, ListedRecord};
use tonic::Result;

use super::channel::Channel;
use crate::grpc::status;
use crate::text;

/// The records that are still to be read, in the order of scheduling.
#[derive(Debug)]
pub struct Records {
    league: Channel,
    page: std::vec::IntoIter<ListedRecord>,
    /// `None` after the last page.
    next: Option<ListRecordsRequest>,
    /// The matches that a damaged store could not give.
    damaged: Vec<String>,
}

impl Channel {
    /// Reads a tournament's records from this league, `page_size` at a time or 0 for its default.
    pub fn records(&self, tournament_id: &str, page_size: u32) -> Records {
        let (tournament_id, page_token) = (tournament_id.into(), String::new());
        let next =
            Some(ListRecordsRequest { tournament_id, page_size, page_token, skip_damaged: true });
        Records { league: self.clone(), page: Vec::new().into_iter(), next, damaged: Vec::new() }
    }
}

impl Records {
    /// The next record, if there is one. If the store is damaged, `DATA_LOSS` comes only after every
    /// record that can be read.
    pub async fn next(&mut self) -> Result<Option<ListedRecord>> {
        while self.page.len() == 0
            && let Some(request) = self.next.clone()
        {
            let page = self.league.league().list_records(request.clone()).await?.into_inner();
            let page_token = Some(page.next_page_token).filter(|token| !token.is_empty());
            self.next = page_token.map(|page_token| ListRecordsRequest { page_token, ..request });
            self.page = page.records.into_iter();
            self.damaged.extend(page.damaged_match_ids);
        }
        if self.page.len() == 0 && !self.damaged.is_empty() {
            let (count, ids) = (self.damaged.len(), self.damaged.join(" "));
            let ids = text::excerpt(&ids, 300);
            return Err(status::damaged(format!("{count} of its games cannot be read ({ids})")));
        }
        Ok(self.page.next())
    }
}
