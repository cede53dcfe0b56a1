//! Sees a tournament through: plays its matches if that falls to this process, shows its progress,
//! stops in two stages on Ctrl-C, and prints the result.

use std::time::Duration;

use agon_proto::v1::{
    Format, PauseTournamentRequest, Progress, Tournament, TournamentState, WatchTournamentRequest,
};
use agon_referee::Worker;
use agon_report::figures::count;
use agon_runtime::{Stop, status, worker_name};
use serde_json::json;
use tonic::Code;

use super::host::TournamentHost;
use super::ladder::Ladder;
use super::watch::Watch;
use super::{late_programs, results};
use crate::ui::failure::{Failure, Result};
use crate::ui::progress::ProgressReporter;
use crate::ui::terminal;
use crate::wiring::stack::Stack;

const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// Follows a running tournament to its end, or until the user stops it.
pub async fn run(host: TournamentHost, tournament: Tournament) -> Result<()> {
    let TournamentHost { args, .. } = &host;
    let id = &tournament.id;
    if args.detach {
        return terminal::print(if args.json { json!({"id": id}).to_string() } else { id.clone() });
    }
    let signals = Stop::on_signals()?;
    let resume = format!("agon resume {id}{}", args.store.flags());
    let stopped = |failure: Failure| Failure::other(format!("{failure}\nTo go on: {resume}"));
    let pages = Watch::begin(&host, id).await.map_err(stopped)?;
    let reporter =
        ProgressReporter::new(&tournament, args.store.server().is_some(), args.store.flags());
    let done = Stop::default();
    let watching = async {
        let watched = tokio::select! {
            watched = watch(&host, &tournament, &reporter) => watched,
            paused = pause_on_signal(&host, id, &signals, &reporter) => paused,
        };
        done.abort();
        watched
    };
    let followed = match &host.stack {
        None => watching.await,
        Some(stack) => {
            let working = work(&host, stack, &tournament, &reporter, &done);
            tokio::try_join!(watching, working).map(drop)
        }
    };
    reporter.finish();
    let concluded = match followed {
        Ok(()) => conclude(&host, id, &resume).await,
        Err(failure) => Err(stopped(failure)),
    };
    if let Some(pages) = pages.filter(|_| concluded.is_ok()) {
        pages.end(&signals).await;
    }
    if let Some(stack) = &host.stack {
        stack.close().await;
    }
    concluded
}

/// Prints where the tournament stands, and fails unless that is where it was meant to end.
async fn conclude(host: &TournamentHost, id: &str, resume: &str) -> Result<()> {
    let tournament = host.league.get_tournament(id).await?;
    results::print(&host.league, &tournament, host.args.json, &host.args.store).await?;
    let progress = tournament.progress.unwrap_or_default();
    let is_ladder = tournament.spec.is_some_and(|spec| spec.format() == Format::Ladder);
    let trouble = if !progress.state_reason.is_empty() {
        format!("tournament {id} is paused: {}", progress.state_reason)
    } else if progress.failed > 0 {
        format!("{} could not be played ({})", count(progress.failed, "game"), progress.failure)
    } else if progress.state() == TournamentState::Finished {
        return Ok(());
    } else if is_ladder {
        terminal::note(format_args!("To go on: {resume}"));
        return Ok(());
    } else {
        format!("tournament {id} was stopped after {}", count(progress.played, "game"))
    };
    let is_games_fault = tournament.game.is_some_and(|it| {
        !it.digest().is_empty() && trouble.contains(&format!("the game {} failed", it.name))
    });
    Err(Failure::other(match is_games_fault {
        true => format!(
            "{trouble}\nThis tournament keeps the game as it was. Mend it, and start a new one"
        ),
        false => format!("{trouble}\nTo go on: {resume}"),
    }))
}

/// Plays the tournament's matches until `done`.
async fn work(
    host: &TournamentHost,
    stack: &Stack,
    tournament: &Tournament,
    reporter: &ProgressReporter,
    done: &Stop,
) -> Result<()> {
    let seats = tournament.spec.as_ref().map_or(0, |spec| spec.seats as usize);
    let (slots, crowded) = host.args.jobs.share_cores(stack, seats)?;
    if let Some(warning) = crowded {
        reporter.warn(&warning);
    }
    let ladder = Ladder::of(tournament, &host.league, stack);
    let worker = Worker {
        referee: match &ladder {
            Some(ladder) => ladder.referee(),
            None => late_programs::referee(&tournament.id, &host.league, stack),
        },
        league: host.league.clone(),
        name: worker_name::own().to_owned(),
        slots,
        tournament_id: tournament.id.clone(),
        // A database server may be restarting, where a file that fails has failed for good.
        patient: host.args.store.file().is_none(),
    };
    let admitting = async {
        match &ladder {
            Some(ladder) => ladder.admit_for_ever(reporter).await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        worked = worker.run(done.clone()) => Ok(worked?),
        admitted = admitting => admitted,
    }
}

/// Pauses the tournament at the first signal, and returns at the second.
async fn pause_on_signal(
    host: &TournamentHost,
    id: &str,
    signals: &Stop,
    reporter: &ProgressReporter,
) -> Result<()> {
    signals.draining().await;
    let pause = async {
        let request = PauseTournamentRequest { tournament_id: id.into() };
        host.league.league().pause_tournament(request).await?;
        reporter.note(match host.stack {
            Some(_) => "Stopping when the games in play have ended. Ctrl-C again abandons them.",
            None => "Paused. Waiting for the games in play to end; Ctrl-C again leaves now.",
        });
        std::future::pending().await
    };
    tokio::select! {
        biased;
        failed = pause => failed,
        () = signals.aborted() => Ok(()),
    }
}

/// Shows news until there can be no more. A server that goes away is waited for.
async fn watch(
    host: &TournamentHost,
    tournament: &Tournament,
    reporter: &ProgressReporter,
) -> Result<()> {
    let is_new = tournament.progress.as_ref().is_none_or(|progress| progress.played == 0);
    let mut cursor = is_new.then_some(0);
    let mut is_connected = true;
    loop {
        let connection = async {
            let request = WatchTournamentRequest { tournament_id: tournament.id.clone(), cursor };
            let mut stream = host.league.league().watch_tournament(request).await?.into_inner();
            while let Some(news) = stream.message().await? {
                (cursor, is_connected) = (Some(news.cursor), true);
                news.records.iter().for_each(|record| reporter.record(record));
                reporter.progress(news.progress.as_ref().unwrap_or(&Progress::default()));
            }
            Ok::<_, tonic::Status>(())
        };
        let Err(error) = connection.await else { return Ok(()) };
        let is_lasting = status::is_refusal(&error) || error.code() == Code::DataLoss;
        if host.stack.is_some() && host.args.store.file().is_some() || is_lasting {
            return Err(error.into());
        }
        if std::mem::replace(&mut is_connected, false) {
            let away = if host.stack.is_some() { "database" } else { "league" };
            reporter.warn(&format!("waiting for the {away} to come back: {}", error.message()));
        }
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}
