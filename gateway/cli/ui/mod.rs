//! What the terminal shows: tables, progress, errors and full-screen views.

pub mod analysis;
pub mod check;
pub mod failure;
pub mod fullscreen;
pub mod match_display;
pub mod progress;
pub mod ratings;
pub mod sprt;
pub mod standings;
pub mod submission;
pub mod terminal;
pub mod tuning;
