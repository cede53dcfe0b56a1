//! A league and its referees, each a process of the built `agon`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use agon_proto::v1::openings::Source as Openings;
use agon_proto::v1::player::Source;
use agon_proto::v1::*;
use agon_runtime::Channel;
use tempfile::TempDir;

const TOKEN: &str = "the-benchmarks-own-secret";

pub struct Rig {
    url: String,
    servers: Vec<Child>,
    folder: TempDir,
}

impl Rig {
    pub fn new(referees: usize, slots: usize) -> Self {
        let mut rig =
            Self { url: String::new(), servers: Vec::new(), folder: TempDir::new().unwrap() };
        rig.url = rig.serve(&["league"]);
        for _ in 0..referees {
            rig.serve(&["referee", "--server", &rig.url.clone(), "-j", &slots.to_string()]);
        }
        rig
    }

    fn serve(&mut self, arguments: &[&str]) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agon"));
        command.args(["serve", "--listen", "127.0.0.1:0", "--log", "warn,agon::serve=error"]);
        command.args(arguments).current_dir(&self.folder).env_remove("AGON_SERVER");
        command.env("AGON_ADMIN_TOKEN", TOKEN).env("AGON_TOKEN", TOKEN).stdout(Stdio::piped());
        self.servers.push(command.spawn().unwrap());
        let printed = BufReader::new(self.servers.last_mut().unwrap().stdout.take().unwrap());
        printed.lines().next().unwrap().unwrap().rsplit(' ').next().unwrap().into()
    }

    /// A new connection to the league.
    pub fn connect(&self) -> Channel {
        Channel::to(&self.url).unwrap().with_token(TOKEN).unwrap()
    }

    /// Creates a round robin in which every match begins at the start, and gives its id.
    pub async fn create(
        &self,
        game: &str,
        rounds: u32,
        bots: impl Iterator<Item = Source>,
    ) -> String {
        let entrant = |(number, source)| {
            let player = Player {
                name: format!("bot-{number}"),
                source: Some(source),
                ..Default::default()
            };
            Entrant { player: Some(player), ..Entrant::default() }
        };
        let openings = Some(agon_proto::v1::Openings { source: Some(Openings::RandomMoves(0)) });
        let spec =
            Some(TournamentSpec { game: game.into(), rounds, openings, ..Default::default() });
        let request = CreateTournamentRequest {
            spec,
            entrants: bots.enumerate().map(entrant).collect(),
            ..Default::default()
        };
        let created = self.connect().league().create_tournament(request).await.unwrap();
        created.into_inner().tournament.unwrap().id
    }

    /// Waits until a tournament is over or paused, and counts its matches, none of which may have
    /// failed or been forfeited.
    pub async fn end(&self, id: &str) -> u64 {
        let request = WatchTournamentRequest { tournament_id: id.into(), cursor: Some(0) };
        let mut news =
            self.connect().league().watch_tournament(request).await.unwrap().into_inner();
        let mut matches = 0;
        while let Some(news) = news.message().await.unwrap() {
            assert_eq!(news.progress.unwrap().failed, 0);
            assert_eq!(news.records.iter().flat_map(Record::forfeits).next(), None);
            matches += news.records.len() as u64;
        }
        matches
    }

    /// The sum of the servers' peaks of resident memory.
    pub fn mebibytes(&self) -> u64 {
        let peak = |server: &Child| {
            let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
            line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
        };
        self.servers.iter().map(peak).sum::<u64>() >> 10
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        for server in self.servers.iter_mut().rev() {
            server.kill().unwrap();
            server.wait().unwrap();
        }
    }
}
