//! The pages of results as JSON, at their addresses with `.json` added. The keys are those of the
//! command line, and a list that goes on has a `Link` header to its next page.

use agon_proto::v1::{
    GetMeetingsRequest, GetQueueRequest, ListSubmissionsRequest, ListTournamentsRequest,
};
use agon_report::standings::{self, CROSSTABLE_FIELD};
use agon_report::{corrections, json, submission};
use axum::extract::{Query, Request};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::tournament::match_list;
use crate::html::text;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::visitor::Visitor;

const PAGE_SIZE: u32 = 100;

/// Answers a request for JSON, and passes any other on.
pub async fn answer(request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let Some(path) = uri.path().strip_suffix(".json").filter(|_| request.method().is_safe()) else {
        return next.run(request).await;
    };
    let visitor = request.extensions().get::<tonic::Result<Visitor>>().cloned();
    let found = async {
        let visitor = visitor.ok_or_else(no_page)??;
        let Query(fields) = Query::try_from_uri(&uri).map_err(Error::invalid)?;
        find(&visitor, &Vec::from_iter(path.split('/').skip(1)), &fields).await
    };
    let (status, value, from) = match found.await {
        Ok((value, from)) => (StatusCode::OK, value, from),
        Err(Error { status, message }) => {
            (status, serde_json::json!({"error": message}), String::new())
        }
    };
    let mut response = (status, [(header::CONTENT_TYPE, "application/json")], format!("{value}\n"))
        .into_response();
    if let Some(link) = next_page(&uri, &from) {
        response.headers_mut().insert(header::LINK, link);
    }
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

fn no_page() -> Error {
    Error::not_found("there is no page of results at this address")
}

/// The link to the same address, `from` a later place.
fn next_page(uri: &Uri, from: &str) -> Option<HeaderValue> {
    let kept = uri
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(|it| !it.is_empty() && !it.starts_with("from="));
    let query: String = kept.map(|field| format!("{field}&")).collect();
    let link = format!("<{}?{query}from={}>; rel=\"next\"", uri.path(), text::in_query(from));
    link.try_into().ok().filter(|_| !from.is_empty())
}

/// What is at an address, and where its next page begins.
async fn find(visitor: &Visitor, path: &[&str], fields: &Fields) -> Result<(Value, String)> {
    let (league, page_token) = (&visitor.channels.league, fields.text("from").to_owned());
    let whole = |value| (value, String::new());
    Ok(match *path {
        ["tournaments"] | ["tournaments", _, "challenges"] => {
            let challenges_of = path.get(1).copied().unwrap_or_default().into();
            let request =
                ListTournamentsRequest { page_size: PAGE_SIZE, page_token, challenges_of };
            let page = league.league().list_tournaments(request).await?.into_inner();
            (page.tournaments.iter().map(json::summary).collect(), page.next_page_token)
        }
        ["tournaments", id] => standings(visitor, id, None).await?,
        ["tournaments", id, "crosstable"] => {
            standings(visitor, id, Some(fields.number("from")?.unwrap_or(0))).await?
        }
        ["tournaments", id, "games"] => {
            let mut request = match_list::request(id, fields)?;
            request.page_size = PAGE_SIZE;
            let set_aside = request.set_aside;
            let page = league.overview().list_results(request).await?.into_inner();
            (
                page.results.iter().map(|it| json::result(it, set_aside)).collect(),
                page.next_page_token,
            )
        }
        ["tournaments", id, "corrections"] => {
            whole(corrections::json(&visitor.tournament(id).await?))
        }
        ["tournaments", id, "bots", entrant] => {
            let (tournament, rows) =
                (visitor.tournament(id).await?, visitor.standings(id).await?.0);
            let row = rows.standings.iter().find(|row| entrant.parse() == Ok(row.entrant));
            let missing = || {
                Error::not_found(format!("the standings of tournament {id} have no bot {entrant}"))
            };
            whole(standings::json_row(&tournament, row.ok_or_else(missing)?))
        }
        ["games", id] => whole({
            let found = league.get_record(id).await?;
            json::replay(&found.record.unwrap_or_default(), found.round)
        }),
        ["submissions"] => {
            let [name, owner] = ["name", "owner"].map(|field| fields.text(field).into());
            let request = ListSubmissionsRequest { page_size: PAGE_SIZE, page_token, name, owner };
            let page = league.submission().list_submissions(request).await?.into_inner();
            (page.submissions.iter().map(submission::json).collect(), page.next_page_token)
        }
        ["submissions", id] => whole(submission::json(&league.get_submission(id).await?)),
        ["queue"] => {
            whole(json::queue(league.season().get_queue(GetQueueRequest {}).await?.get_ref()))
        }
        _ => return Err(no_page()),
    })
}

/// The standings, with a page of the crosstable's rows from entrant `first`, or all of a small one.
async fn standings(visitor: &Visitor, id: &str, first: Option<u32>) -> Result<(Value, String)> {
    // Entrants are only ever added, so those of the later answer cover the rows of the earlier.
    let (rows, is_behind) = visitor.standings(id).await?;
    let tournament = visitor.tournament(id).await?;
    let is_small = (2..=CROSSTABLE_FIELD).contains(&rows.standings.len());
    let (mut crosstable, mut next) = (None, None);
    if let Some(first) = first.or(is_small.then_some(0)) {
        let mut wanted: Vec<_> =
            rows.standings.iter().map(|row| row.entrant).filter(|it| *it >= first).collect();
        wanted.sort_unstable();
        next = wanted.get(PAGE_SIZE as usize).map(u32::to_string);
        wanted.truncate(PAGE_SIZE as usize);
        let request = GetMeetingsRequest {
            tournament_id: tournament.id.clone(),
            entrants: wanted,
            opponents: Vec::new(),
        };
        crosstable =
            Some(visitor.channels.league.overview().get_meetings(request).await?.into_inner().rows);
    }
    let mut value = standings::json(&tournament, &rows, crosstable.as_deref());
    if is_behind {
        value["behind"] = true.into();
    }
    Ok((value, next.unwrap_or_default()))
}
