//! Answers questions about what is stored: lists, records, standings and crosstables.

use std::collections::BTreeMap;

use agon_proto::v1::{
    Entrant, Format, GetCrosstableRequest, GetCrosstableResponse, GetRecordResponse,
    GetStandingsRequest, GetStandingsResponse, ListRecordsRequest, ListRecordsResponse,
    ListTournamentsRequest, ListTournamentsResponse, ListedRecord, Tournament,
};
use agon_runtime::{page, status};
use agon_tournament::played::Played;
use agon_tournament::standings::{self, Field, Order};
use tonic::Result;

use super::corrections::{corrected, was_ended_early};
use super::describe::{describe, outline};
use super::{Tournaments, spec};
use crate::access::Member;
use crate::context::off_thread;
use crate::id::MatchId;
use crate::store::lookup::{find, load};
use crate::store::tables::tournaments::{self, Row};
use crate::store::tables::{corrections, entrants, queue, records, results};
use crate::store::{Connection, StoreError};

/// Few enough that the largest records still fit in one answer.
const SALVAGED_AT_ONCE: u32 = 4;

impl Tournaments {
    pub async fn get(&self, id: &str, member: &Member) -> Result<Tournament> {
        let mut snapshot = self.context.store.read().await?;
        let row = find(&mut snapshot, id).await?;
        let mut tournament = describe(&mut snapshot, &row, member.caller).await?;
        member.redact_tournament(&mut snapshot, &row, &mut tournament).await?;
        Ok(tournament)
    }

    pub async fn list(
        &self,
        request: &ListTournamentsRequest,
        member: &Member,
    ) -> Result<ListTournamentsResponse> {
        let newest = page::place(&request.page_token)?.map_or(i64::MAX, i64::from);
        let size = page::size(request.page_size, 100, 1000);
        let mut snapshot = self.context.store.read().await?;
        let ladder = match request.challenges_of.as_str() {
            "" => None,
            id => Some(find(&mut snapshot, id).await?.id),
        };
        let rows = tournaments::list(&mut snapshot, ladder, newest, size + 1).await?;
        let mut tournaments = Vec::new();
        for row in rows.iter().take(size) {
            let mut tournament = outline(&mut snapshot, row, member.caller).await?;
            member.redact_tournament(&mut snapshot, row, &mut tournament).await?;
            tournaments.push(tournament);
        }
        let next_page_token = rows.get(size).map(|row| row.id.to_string()).unwrap_or_default();
        Ok(ListTournamentsResponse { tournaments, next_page_token })
    }

    pub async fn record(&self, text: &str, member: &Member) -> Result<GetRecordResponse> {
        let id = MatchId::read(text)?;
        let mut snapshot = self.context.store.read().await?;
        let row = load(&mut snapshot, id.tournament).await?;
        let mut stored = records::get(&mut snapshot, id).await?.ok_or_else(|| {
            let cause = format!(
                "game {id} is not among the {} that tournament {} has stored",
                row.played, row.id
            );
            status::not_found("match", text, cause)
        })?;

        let alone = std::slice::from_mut(&mut stored);
        let secrets_withheld = member.redact_records(&mut snapshot, &row, alone).await?;
        let set_aside = corrections::set_aside(&mut snapshot, &row, id.number..=id.number).await?;
        Ok(GetRecordResponse {
            set_aside: !set_aside.is_empty(),
            record: Some(stored.record),
            round: stored.round + 1,
            secrets_withheld,
        })
    }

    pub async fn records(
        &self,
        request: &ListRecordsRequest,
        member: &Member,
    ) -> Result<ListRecordsResponse> {
        let first = page::place(&request.page_token)?.unwrap_or(0);
        let size = page::size(request.page_size, 100, 1000);
        let mut snapshot = self.context.store.read().await?;
        let row = find(&mut snapshot, &request.tournament_id).await?;

        let read = async {
            let page = records::scheduled_from(&mut snapshot, row.id, first, size).await?;
            let next = match page.last() {
                Some(last) if records::any_after(&mut snapshot, row.id, last.number).await? => {
                    Some(last.number + 1)
                }
                _ => None,
            };
            Ok((page, next))
        };
        let mut damaged_match_ids = Vec::new();
        let (mut page, next) = match read.await {
            Err(StoreError::Damaged(_)) if request.skip_damaged => {
                drop(snapshot);
                let salvaged = self.salvage(&row, first, &mut damaged_match_ids).await?;
                snapshot = self.context.store.read().await?;
                salvaged
            }
            read => read?,
        };
        let next_page_token = next.map(|next| next.to_string()).unwrap_or_default();
        let secrets_withheld = member.redact_records(&mut snapshot, &row, &mut page).await?;
        let numbers = first..=page.last().map_or(first, |last| last.number);
        let set_aside = corrections::set_aside(&mut snapshot, &row, numbers).await?;
        let list = |records::Stored { record, round, group, number, .. }| ListedRecord {
            set_aside: set_aside.contains(&number),
            record: Some(record),
            round: round + 1,
            group,
            secrets_withheld,
        };
        let records = page.into_iter().map(list).collect();
        Ok(ListRecordsResponse { records, next_page_token, damaged_match_ids })
    }

    /// Reads a few records of a damaged store one by one, from number `first`, and gives the next
    /// number. The ids of those that cannot be read go into `damaged`.
    async fn salvage(
        &self,
        row: &Row,
        first: u32,
        damaged: &mut Vec<String>,
    ) -> Result<(Vec<records::Stored>, Option<u32>)> {
        let (mut page, end) =
            (Vec::new(), row.scheduled.min(first.saturating_add(SALVAGED_AT_ONCE)));
        for id in (first..end).map(|number| MatchId { tournament: row.id, number }) {
            // On PostgreSQL, an error ends its transaction.
            match records::get(&mut *self.context.store.read().await?, id).await {
                Err(StoreError::Damaged(_)) => damaged.push(id.to_string()),
                found => page.extend(found?),
            }
        }
        Ok((page, Some(end).filter(|end| *end < row.scheduled)))
    }

    pub async fn standings(&self, request: &GetStandingsRequest) -> Result<GetStandingsResponse> {
        let mut snapshot = self.context.store.read().await?;
        let row = find(&mut snapshot, &request.tournament_id).await?;
        let (field, played, _) = field(&mut snapshot, &row).await?;
        let means = results::means(&mut snapshot, row.id).await?;
        drop(snapshot);

        let all = off_thread(move || table(&row, &field, &played, &means)).await?;
        let size = page::size(request.page_size, usize::MAX, usize::MAX);
        let (standings, next_page_token) = page::of(all.standings, &request.page_token, size)?;
        Ok(GetStandingsResponse { standings, next_page_token, ..all })
    }

    pub async fn crosstable(
        &self,
        request: &GetCrosstableRequest,
    ) -> Result<GetCrosstableResponse> {
        let mut snapshot = self.context.store.read().await?;
        let row = find(&mut snapshot, &request.tournament_id).await?;
        let size = page::size(request.page_size, 50, 100);
        let (wanted, next_page_token) =
            page::of(0..row.entrants as u32, &request.page_token, size)?;
        let (field, played, _) = field(&mut snapshot, &row).await?;
        drop(snapshot);
        let rows = off_thread(move || standings::crosstable(&field, &played, &wanted, &[])).await?;
        Ok(GetCrosstableResponse { rows, next_page_token })
    }
}

/// A tournament's entrants as its format ranks them, the results that count, and those set aside.
pub async fn field(
    connection: &mut Connection,
    row: &Row,
) -> Result<(Field, Vec<Played>, Vec<Played>)> {
    let all = entrants::all(connection, row.id).await?;
    let names = all.iter().map(Entrant::name).collect();
    let disqualified =
        (0..).zip(&all).filter(|(_, it)| it.disqualified).map(|(at, _)| at).collect();
    let mut played = results::all(connection, row).await?;
    results::recover_starts(connection, row, &mut played, 2).await?;
    let schedule = spec::schedule(&row.spec, row.entrants);
    let corrected = corrected(connection, row, &schedule).await?;
    let order = match row.spec.format() {
        Format::Unspecified | Format::RoundRobin => Order::RoundRobin,
        Format::Swiss => Order::Swiss {
            byes: match corrected {
                None => schedule.byes(&played),
                Some(corrected) => {
                    let unfinished = queue::pairings(connection, row.id).await?;
                    corrected.byes(&played, &unfinished, was_ended_early(connection, row).await?)
                }
            },
        },
        Format::Knockout => Order::Knockout {
            stages: match corrected {
                None => schedule.stages(&played).unwrap_or_default(),
                Some(corrected) => corrected.stages(&played),
            },
        },
        Format::Gauntlet => Order::Rating { anchor: Some(0) },
        // The baseline is at 0, so that the tested bot's rating is its gain.
        Format::Sprt | Format::Tune => Order::Rating { anchor: Some(1) },
        Format::Ladder => Order::Rating { anchor: None },
    };
    let lower_score_wins = row.game.lower_score_wins;
    let numbers = corrections::set_aside(connection, row, 0..=u32::MAX).await?;
    let set_aside = played.extract_if(.., |it| numbers.contains(&it.number)).collect();
    let field = Field { names, seats: schedule.seats, lower_score_wins, order, disqualified };
    Ok((field, played, set_aside))
}

/// Every row of the standings, given the `means` of the game's metrics by entrant and name.
pub fn table(
    row: &Row,
    field: &Field,
    played: &[Played],
    means: &BTreeMap<(u32, String), f64>,
) -> GetStandingsResponse {
    let mut table = standings::standings(field, played);
    for standing in &mut table.rows {
        for metric in &row.game.metrics {
            let Some(mean) = means.get(&(standing.entrant, metric.name.clone())) else { continue };
            let name = if metric.mean_name.is_empty() { &metric.name } else { &metric.mean_name };
            standing.metrics.insert(name.clone(), *mean);
        }
    }
    GetStandingsResponse {
        standings: table.rows,
        next_page_token: String::new(),
        games: played.len() as u64,
        set_aside_games: match row.is_corrected() {
            true => u64::from(row.played).saturating_sub(played.len() as u64),
            false => 0,
        },
        repeated_games: table.repeated_games,
        redundant_games: table.redundant_games,
        pools: table.pools,
        anchor: match field.order {
            Order::Rating { anchor: Some(anchor) } => field.names[usize::from(anchor)].clone(),
            _ => String::new(),
        },
    }
}
