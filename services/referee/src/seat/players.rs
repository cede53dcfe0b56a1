//! Finds the PlayerService that stands behind a seat.

use std::collections::HashMap;

use agon_proto::v1::Player;
use agon_proto::v1::player::Source;
use agon_runtime::{Channel, status};
use tonic::Result;

use super::relays::Relays;

/// Where a referee finds its players.
#[derive(Clone, Debug)]
pub struct Players {
    solver: Channel,
    gateway: Channel,
    registered: HashMap<String, Channel>,
    relays: Option<Relays>,
}

/// How to reach one player.
pub(crate) enum Route {
    Direct {
        channel: Channel,
        /// What to call the service if it is one of ours. Its failures are then not the bot's, and
        /// its measure of the bot's time is believed.
        ours: Option<&'static str>,
    },
    /// Through whichever of a league's replicas holds a connection of the bot with this name.
    DialIn(Relays, String),
}

impl Players {
    /// Built-in bots are played through `solver`, and programs through `gateway`.
    pub fn new(solver: Channel, gateway: Channel) -> Self {
        Self { solver, gateway, registered: HashMap::new(), relays: None }
    }

    /// Has dial-in bots played through `league` and its other replicas.
    pub(crate) fn with_league(self, league: Channel) -> Self {
        Self { relays: Some(Relays::new(league)), ..self }
    }

    /// Has a seat that names `address` played through `channel`, with nothing dialled.
    #[must_use]
    pub fn register(mut self, address: &str, channel: Channel) -> Self {
        self.registered.insert(address.into(), channel);
        self
    }

    pub(crate) fn is_registered(&self, address: &str) -> bool {
        self.registered.contains_key(address)
    }

    /// How to reach a player, and the value of its `Start.bot`.
    pub(crate) fn route(&self, player: &Player) -> Result<(Route, String)> {
        let source = player.source.as_ref().ok_or_else(|| {
            let cause = format!("player {:?} needs a source, such as builtin", player.name);
            status::invalid("match.players", cause)
        })?;
        let refuse = |cause| status::invalid("match.players.parameters", cause);
        agon_proto::parameters::check(&player.parameters).map_err(refuse)?;
        if matches!(source, Source::Builtin(_)) && !player.parameters.is_empty() {
            return Err(refuse(format!("{} takes no parameters", source.bot())));
        }
        if let (Source::DialIn(name), Some(relays)) = (source, &self.relays) {
            return Ok((Route::DialIn(relays.clone(), name.clone()), source.bot()));
        }
        let ours = match source {
            Source::Builtin(_) => Some("solver"),
            Source::Gateway(_) | Source::Bundle(_) => Some("gateway"),
            Source::Address(_) | Source::DialIn(_) => None,
        };
        Ok((Route::Direct { channel: self.channel(source)?, ours }, source.bot()))
    }

    /// The channel to the PlayerService that `source` names.
    pub fn channel(&self, source: &Source) -> Result<Channel> {
        match source {
            Source::Builtin(_) => Ok(self.solver.clone()),
            Source::Gateway(_) | Source::Bundle(_) => Ok(self.gateway.clone()),
            Source::DialIn(_) => {
                let bot = source.bot();
                let cause =
                    format!("{bot} plays only for the league that it dials in to: use --server");
                Err(status::precondition(&bot, cause))
            }
            Source::Address(address) => match self.registered.get(address) {
                Some(channel) => Ok(channel.clone()),
                None => Channel::to_bot(address)
                    .map_err(|cause| status::invalid("match.players.address", cause)),
            },
        }
    }
}
