//! A league over a season: its deadline, its entrants, challenges, growth, and what programs read.

mod challenges;
mod deadline;
mod entrants;
mod growth;
mod programs;

use agon_proto::v1::player::Source;
use agon_proto::v1::report_check_request::Report;
use agon_proto::v1::*;
use serde_json::Value;

use crate::arena::{ADMIN, Arena, with_certificates};
use crate::harness::{Folder, Process, Run, checkout, until};

/// Uploads a bot that differs from every other `version`, and does not wait for its check.
fn submit(user: &Folder, name: &str, version: u32) -> Run {
    user.write("bot.py", crate::uploads::bot(&format!("# {name} wrote version {version}")));
    user.agon(&format!("submit connect4 '{name}=bot.py' --detach --json"))
}

impl Arena {
    /// A league with no referee, and a ladder.
    pub fn with_ladder() -> Self {
        let arena = Self::new("league");
        arena.open_ladder("connect4");
        arena
    }

    /// Stands in for a referee, and ends every check that waits.
    async fn end_checks(&self, cannot_start: &str) {
        let mut league = self.channel(ADMIN).submission();
        while let Some(lease) =
            league.lease_check(LeaseCheckRequest::default()).await.unwrap().into_inner().lease
        {
            let findings =
                Findings { cannot_start: cannot_start.into(), trials: vec![Trial::default()] };
            let report = Some(Report::Findings(findings));
            league
                .report_check(ReportCheckRequest { lease_token: lease.token, report })
                .await
                .unwrap();
        }
    }

    /// Enters a built-in bot in ladder 1 as someone's own, under their name.
    pub async fn enter_for(&self, owner: &str, bot: &str) {
        let player = Player {
            name: owner.into(),
            source: Some(Source::Builtin(bot.into())),
            ..Player::default()
        };
        let entrant =
            Some(Entrant { player: Some(player), owner: owner.into(), ..Entrant::default() });
        let request =
            AddEntrantRequest { tournament_id: "1".into(), entrant, reason: String::new() };
        self.channel(ADMIN).league().add_entrant(request).await.unwrap();
    }

    /// The standings of ladder 1, once it rests.
    fn once_resting(&self) -> Value {
        until("the ladder to rest", || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            Some(self.admin.agon("standings 1 --json").json()).filter(|it| it["resting"] == true)
        })
    }
}

/// The names in the standings, by rank.
fn names(standings: &Value) -> Vec<&str> {
    standings["standings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

#[test]
#[ignore = "needs Landlock"]
fn the_season_pages_commands_run() {
    let page = std::fs::read_to_string(checkout("docs/season.md")).unwrap();
    let page = page.replace("--format ladder", "--format ladder --rest-after 2 --max-moves 4");
    let blocks: Vec<_> =
        page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let [open, end, quotas, challenge] = blocks[..] else {
        panic!("the page has other blocks: {blocks:#?}")
    };
    let arena = Arena::new("-j 1");
    let follow = |user: &Folder, block| Process::start(user.shell(block), b"").wait().ok();
    arena.admin.write("class.csv", "name\nada\nbob\n");
    follow(&arena.admin, open);
    follow(&arena.admin, quotas);
    let tokens = std::fs::read_to_string(arena.admin.path("tokens.csv")).unwrap();
    let users = [1, 2].map(|row| {
        let token = tokens.lines().nth(row).unwrap().split(',').nth(1).unwrap();
        with_certificates().with("AGON_SERVER", &arena.url).with("AGON_TOKEN", token)
    });
    for (user, name, version) in [(0, "ada", 1), (0, "ada", 2), (1, "bob", 1)] {
        submit(&users[user], name, version).ok();
        until("its check", || {
            (arena.admin.agon("queue --json").json()["check_count"] == 0).then_some(())
        });
    }
    assert_eq!(follow(&users[0], challenge).matches(" round ").count(), 12);
    assert!(follow(&arena.admin, end).contains("knockout, 3 bots"));
}
