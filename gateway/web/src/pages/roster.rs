//! The games and built-in bots that forms offer, and the parser of a bot named in a form.

use agon_proto::v1::player::Source;
use agon_proto::v1::{
    Entrant, Game, GetBotRequest, ListGamesRequest, ListTournamentsRequest, Player, Tournament,
};

use crate::http::error::{Error, Result};
use crate::http::site::Site;
use crate::http::visitor::Visitor;

/// What the solver's bots are called after `builtin:`, and in words.
const BUILT_IN: [(&str, &str); 4] = [
    ("random", "moves at random"),
    ("greedy", "looks a little way ahead"),
    ("best", "thinks for 50 ms"),
    ("best,think=1s", "thinks for a second"),
];

/// Those of [`BUILT_IN`] that can play a game.
pub fn built_in(game: &Game) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    BUILT_IN.into_iter().take(if crate::games::is_solved(game) { BUILT_IN.len() } else { 1 })
}

impl Visitor {
    pub async fn games(&self) -> Result<Vec<Game>> {
        let request = ListGamesRequest { page_size: 1000, ..ListGamesRequest::default() };
        let listed = self.channels.rules.rules().list_games(request).await?;
        Ok(listed.into_inner().games)
    }

    /// The same, after the game programs that only the latest tournaments have.
    pub async fn playable_games(&self) -> Result<Vec<Game>> {
        self.games_with(&self.latest_tournaments().await?).await
    }

    pub async fn latest_tournaments(&self) -> Result<Vec<Tournament>> {
        let request = ListTournamentsRequest { page_size: 30, ..Default::default() };
        Ok(self.channels.league.league().list_tournaments(request).await?.into_inner().tournaments)
    }

    pub async fn games_with(&self, latest: &[Tournament]) -> Result<Vec<Game>> {
        let (mut games, mut added) = (self.games().await?, 0);
        for game in latest.iter().filter_map(|it| it.game.clone()) {
            if game.program.is_some() && games.iter().all(|known| known.name != game.name) {
                games.insert(added, game);
                added += 1;
            }
        }
        Ok(games)
    }
}

impl Site {
    /// An entrant as this site's referee can reach it, or why it cannot. A program is looked for
    /// under its entry's name too, since that is what an operator would offer it as.
    pub async fn reach(
        &self,
        game: &str,
        entrant: &Entrant,
    ) -> std::result::Result<Player, String> {
        let player = Player { name: entrant.name(), ..entrant.player.clone().unwrap_or_default() };
        let (Some(Source::Gateway(known_as)), Some(gateway)) =
            (&player.source, &self.settings.gateway)
        else {
            return Ok(player);
        };
        let name = entrant.entry_name();
        for bot in [known_as, name] {
            let source = Source::Gateway(bot.into());
            let request = GetBotRequest { bot: source.bot(), game: game.into() };
            if !gateway
                .player()
                .get_bot(request)
                .await
                .is_err_and(|it| it.code() == tonic::Code::NotFound)
            {
                return Ok(Player { source: Some(source), ..player });
            }
        }
        Err(format!(
            "{name} is a program that this server was not given. To play it here, start the server with --bot {name}=PATH"
        ))
    }
}

/// Reads `[NAME=]WHAT`, as the command line does, except that no path or command is accepted.
pub fn player(text: &str) -> Result<Player> {
    let named = text.split_once('=').filter(|(name, _)| !name.contains([':', ',', '/']));
    let (name, what) = named.map_or(("", text.trim()), |(name, what)| (name.trim(), what.trim()));
    let (source, usual_name) = match what.split_once(':') {
        Some(("builtin", bot)) => (Source::Builtin(bot.into()), bot),
        Some(("gateway", bot)) => (Source::Gateway(bot.into()), bot),
        Some(("dial-in", bot)) => (Source::DialIn(bot.into()), bot),
        Some(("bundle", digest)) => (Source::Bundle(digest.into()), digest),
        Some(("grpc" | "grpcs", at)) => (Source::Address(what.into()), at.trim_matches('/')),
        _ => {
            return Err(Error::invalid(format!(
                "{what:?} is not a bot that a page can name: write builtin:NAME, gateway:NAME, \
                 dial-in:NAME or grpc://HOST:PORT, or upload the program"
            )));
        }
    };
    let name = if name.is_empty() { usual_name } else { name };
    Ok(Player { name: name.into(), source: Some(source), ..Default::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_may_have_a_name_and_is_never_a_command() {
        let deep = player(" deep = builtin:best,think=1s").unwrap();
        assert_eq!(
            (&*deep.name, deep.source),
            ("deep", Some(Source::Builtin("best,think=1s".into())))
        );
        assert_eq!(player("builtin:best,nodes=9").unwrap().name, "best,nodes=9");
        for command in ["./bot.py", "a=python3 bot.py", "lines:./bot", ""] {
            assert!(player(command).is_err(), "{command}");
        }
    }
}
