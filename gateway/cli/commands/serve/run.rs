//! Joins the services that were asked for to each other and to their sockets, and runs them.

use std::time::Duration;

use agon_referee::Worker;

use agon_runtime::{Channel, Listener, Services, Stop, TokenVerifier, worker_name};
use agon_solver::Solver;

use super::{Args, Service, gateway_health, initial_tokens, name, players};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal;
use crate::wiring::args::credentials;
use crate::wiring::args::listen::moved_by;
use crate::wiring::games::Uploads;
use crate::wiring::web::SiteServices;

pub async fn run(mut args: Args) -> Result<()> {
    let offered = args.offered()?;
    let stop = Stop::on_signals()?;
    let server = args.store.server();
    let holds_league =
        server.is_none() && [Service::League, Service::Web].iter().any(|it| offered.contains(it));
    let initial_tokens = args.initial_tokens.read(holds_league)?;
    let listener_options = args.listener_options.prepare()?;
    let secrets = args.initial_tokens.files().chain(args.listener_options.tls_key.clone());
    args.stack.programs.private.extend(secrets);
    args.stack.programs.private.extend(args.store.file());
    let runs_programs = offered.contains(&Service::Gateway) || offered.contains(&Service::Referee);
    (args.stack.is_server, args.stack.plays_nothing) =
        (true, !runs_programs && !offered.contains(&Service::Web));
    let mut stack = args.stack.build_with(Solver::capped(args.solver_memory))?;
    players::define_programs(&args.bots, stack.own_gateway.as_ref().filter(|_| runs_programs))
        .await?;

    // The ways to the league for this process itself and for its visitors, and who asks it about them.
    let (mut held_league, mut visitors, mut verifier) = (None, None, TokenVerifier::default());
    if let Some(url) = &server {
        let anonymous = Channel::to_replicas(url)?;
        verifier = TokenVerifier::new(anonymous.clone());
        (stack.league, visitors) = (Some(credentials::signed(anonymous.clone())?), Some(anonymous));
    } else if holds_league {
        let own = args.league(stack.rules.clone(), &stop).await?;
        initial_tokens::install(initial_tokens, &own).await?;
        let alone = own.services(Services::default().player(own.dial_in_players()));
        (visitors, verifier) = (Some(alone.visitor_channel()), alone.verifier().clone());
        // The token is for the league's other replicas.
        stack.league = Some(credentials::signed(alone.channel())?);
        tokio::spawn(own.clone().keep_overviews_prepared());
        tokio::spawn(own.clone().keep_tidy());
        held_league = Some(own);
    }
    stack
        .league
        .iter()
        .for_each(|league| stack.games.find_uploads(Uploads::KeptBy(league.clone())));
    let own_league = held_league.clone().filter(|_| offered.contains(&Service::League));
    let mut services = players::services(&offered, &stack);
    if let Some(league) = &own_league {
        services = league.services(services);
        league.offer_metrics();
    }
    if let Some(league) = held_league.clone() {
        tokio::spawn(league.monitor_store(services.health().clone()));
    }
    if runs_programs && stack.own_gateway.is_some() {
        let is_sandbox_off = args.stack.programs.stored().sandbox == Some(false);
        gateway_health::report_own(&stack.gateway, is_sandbox_off, services.health()).await;
    } else if runs_programs {
        gateway_health::monitor(stack.gateway.clone(), services.health().clone());
    }
    verifier.limit(args.listener_options.limits());
    services = services.with_verifier(verifier.clone());
    // A gateway's game programs are reached as rules, and a league's clients replay its games there.
    if [Service::Rules, Service::Gateway, Service::League].iter().any(|it| offered.contains(it)) {
        services = services.rules(stack.games.clone());
    }
    let (slots, crowded) = args.jobs.share_cores(&stack, 2)?;
    let referee = stack.referee().with_slots(slots);
    if offered.contains(&Service::Referee) {
        services = services.referee(referee.clone());
    }

    let names: Vec<_> =
        offered.iter().filter(|it| **it != Service::Web).map(|it| name(*it)).collect();
    let mut listener = None;
    if !names.is_empty() {
        listener = Some(args.bind(&verifier, &listener_options).await?);
    }
    if let Some((league, listener)) = own_league.as_ref().zip(listener.as_ref()) {
        league.advertise(args.advertised(listener)?);
    }
    let probes =
        args.health.map(Listener::bind_for_probes).transpose().map_err(moved_by("--health"))?;
    let mut pages = None;
    if let Some(league) = visitors.filter(|_| offered.contains(&Service::Web)) {
        let site = SiteServices::new(league, verifier, &args.stack, &stack)?;

        let any_port = args.listen.is_some_and(|address| address.port() == 0);
        pages = Some(args.web.open(site, &listener_options, any_port, stop.clone()).await?);
    }

    if let Some(listener) = &listener {
        terminal::print(format_args!("Serving {} at {}", names.join(", "), listener.url("grpc")))?;
    }
    let probing = async {
        let Some(probes) = probes else { return Ok(()) };
        terminal::print(format_args!("Serving health at grpc://{}", probes.address()))?;
        Ok(probes.serve_probes(&services, stop.clone()).await?)
    };
    let working = async {
        if !offered.contains(&Service::Referee) {
            return Ok(());
        }
        let has_league = own_league.is_some() || server.is_some();
        let Some(league) = stack.league.clone().filter(|_| has_league) else {
            tracing::info!("working for no league, since --server names none");
            return Ok(());
        };
        crowded.inspect(|warning| tracing::warn!("{warning}"));
        let name = worker_name::own().to_owned();
        tracing::info!(worker = name, slots, "working for the league");
        let worker =
            Worker { referee, league, name, slots, tournament_id: String::new(), patient: true };
        Ok(worker.run(stop.clone()).await?)
    };
    let serving = async {
        let Some(listener) = listener else { return Ok(()) };
        Ok::<_, Failure>(listener.serve(services.clone(), stop.clone()).await?)
    };
    let showing = async {
        let Some(pages) = pages else { return Ok(()) };
        // So that even a very large tournament's pages can be served at once.
        if let Some(league) = &held_league {
            league.prepare_overviews().await;
        }
        terminal::print(format_args!("Serving pages at {}", pages.url))?;
        pages.serve().await
    };

    tokio::spawn(abort_after_grace(stop.clone(), args.grace));
    let served = tokio::try_join!(biased; serving, probing, showing, working);
    stack.close().await;
    tracing::info!("stopped");
    served.map(drop)
}

async fn abort_after_grace(stop: Stop, grace: Duration) {
    stop.draining().await;
    tracing::info!("stopping: what is in play has {grace:?} to finish");
    tokio::time::sleep(grace).await;
    stop.abort();
}
