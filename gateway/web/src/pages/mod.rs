//! The site's pages: a module for each section, with its routes, handlers and templates' data.

mod analysis;
pub mod bot;
pub mod error;
pub mod json;
mod layout;
pub mod match_page;
mod own_viewer;
mod play;
mod queue;
mod roster;
mod sign_in;
mod submission;
pub mod tournament;

use axum::Router;

use crate::http::site::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .merge(tournament::routes())
        .merge(bot::routes())
        .merge(match_page::routes())
        .merge(play::routes())
        .merge(analysis::routes())
        .merge(submission::routes())
        .merge(queue::routes())
        .merge(sign_in::routes())
}
