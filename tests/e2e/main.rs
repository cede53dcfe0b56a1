//! End-to-end tests of the built `agon`, run as its users run it.
#![allow(clippy::unwrap_used)]

mod access;
mod analyze;
mod arena;
mod author;
mod check;
mod class;
mod clients;
mod conformance;

mod dial_in;
mod docs;
mod eleusis;
mod export;
mod fair_time;
mod feedback;
mod files;
mod games;
mod handed_in;
mod harness;
mod ladder;
mod league_page;
mod leases;
mod limits;
mod manual;
mod no_landlock;
mod operations;
mod own_files;
mod play;
mod postgres;
mod promises;
mod rate;
mod reserved_names;
mod results;
mod resume;
mod sandbox;
mod season;
mod services;
mod solve;
mod store;
mod terminal;
mod tournament;
mod transport;
mod unfit;
mod uploads;
mod web;
