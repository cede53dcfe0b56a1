//! What waits for the league's referees.

use agon_proto::v1::GetQueueRequest;
use agon_report::queue::{self, Entry};
use askama::Template;
use axum::Router;
use axum::response::Response;
use axum::routing::get;

use super::layout::{Layout, render};
use crate::http::error::Result;
use crate::http::site::Site;
use crate::http::visitor::Visitor;

pub fn routes() -> Router<Site> {
    Router::new().route("/queue", get(page))
}

#[derive(Template)]
#[template(path = "queue.html")]
struct Page {
    layout: Layout,
    entries: Vec<Entry>,
    remark: Option<String>,
}

async fn page(visitor: Visitor) -> Result<Response> {
    let queue = visitor.channels.league.season().get_queue(GetQueueRequest {}).await?.into_inner();
    render(&Page {
        layout: visitor.layout().live_if(true),
        entries: queue::entries(&queue),
        remark: queue::remark(&queue),
    })
}
