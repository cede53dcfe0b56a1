//! `agon token create`: one token, or one for each row of a roster.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use agon_proto::v1::{CreateTokenRequest, Identity, Role, Token};
use agon_report::figures::{count, timestamp};
use agon_report::roster::{self, Roster};
use agon_report::text_file;
use agon_runtime::{Channel, Origin, role_name};
use clap::ValueEnum;
use serde_json::Value;

use super::{Options, all, describe};
use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::args::moment::{self, moment};
use crate::wiring::stack;

const EXAMPLES: &str = "\
Examples:
  agon token create ada --role entrant
  agon token create --roster class.csv --expires 5weeks --link https://arena.example.org > out.csv";

/// Make a token and print it, this once. From a league's first token on, every call needs one
#[derive(Debug, clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLES}", moment::HELP))]
pub struct Args {
    /// Whose it is. Bots belong to this name, so a new token for it keeps them
    #[arg(required_unless_present = "roster", conflicts_with = "roster")]
    name: Option<String>,

    /// Make one for each name in this CSV file that has none, and print the file with them added
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// The roster's column of names [default: username, login, team, name or email]
    #[arg(long, value_name = "TITLE", conflicts_with = "name")]
    column: Option<String>,

    /// Make one even for those of the roster who have one
    #[arg(long, conflicts_with = "name")]
    again: bool,

    /// What it allows
    #[arg(long, default_value = "entrant", ignore_case = true)]
    role: RoleName,

    /// When it stops working [default: never]
    #[arg(long, value_name = "TIME", value_parser = moment)]
    expires: Option<SystemTime>,

    /// Also make a link that signs in once, to the pages at this address
    #[arg(long, value_name = "URL")]
    link: Option<Origin>,

    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum RoleName {
    /// Reads tournaments and games, and uses the rules and the solver
    Viewer,
    /// Also submits and connects bots of its own, and reads their logs
    Entrant,
    /// Leases, plays and reports matches, as a referee does
    Worker,
    /// Does everything
    Admin,
}

pub async fn run(args: Args) -> Result<()> {
    if let Some(path) = &args.roster {
        return args.for_roster(path).await;
    }
    let (store, name) = (&args.options.store, args.name.as_deref().unwrap_or_default());
    let league = match args.role() == Role::Admin && store.is_missing() {
        true => store.create(stack::built_in_rules()).await?,
        false => store.open().await?,
    };
    let made = args.make(&league, name).await?;
    if args.options.json {
        return terminal::print(made);
    }
    let [id, role, secret] =
        ["id", "role", "secret"].map(|key| made[key].as_str().unwrap_or_default());
    let until =
        args.expires.and_then(timestamp).map(|time| format!(", until {time}")).unwrap_or_default();
    terminal::note(plain(&format!(
        "Token {id} is for {name}, as {role}{until}. It cannot be shown again."
    )));
    if let Some(link) = made["link"].as_str() {
        terminal::note(plain(&format!("This link signs in once: {link}")));
    }
    terminal::print(plain(secret))
}

fn identity(name: &str, role: Role) -> Option<Identity> {
    Some(Identity { name: name.into(), role: role.into() })
}

impl Args {
    fn role(&self) -> Role {
        match self.role {
            RoleName::Viewer => Role::Viewer,
            RoleName::Entrant => Role::Entrant,
            RoleName::Worker => Role::Worker,
            RoleName::Admin => Role::Admin,
        }
    }

    /// Makes a token, and describes it with its `secret` and any `link`.
    async fn make(&self, league: &Channel, name: &str) -> Result<Value> {
        let request = CreateTokenRequest {
            identity: identity(name, self.role()),
            expire_time: self.expires.map(Into::into),
            with_sign_in_code: self.link.is_some(),
            request_id: String::new(),
        };
        let created = league.access().create_token(request).await?.into_inner();
        let mut described = describe(&created.token.unwrap_or_default());
        described["secret"] = created.secret.into();
        if let Some(pages) = &self.link {
            described["link"] =
                format!("{}/sign-in?code={}", pages.as_str(), created.sign_in_code).into();
        }
        Ok(described)
    }

    /// Each row is printed as its token is made, so that a failure loses none.
    async fn for_roster(&self, path: &Path) -> Result<()> {
        let roster =
            Roster::parse(&text_file::read(path, roster::MAX_BYTES)?, self.column.as_deref());
        let roster =
            roster.map_err(|cause| Failure::usage(format!("{}:{cause}", path.display())))?;
        let league = self.options.store.open().await?;
        let holds = |it: &&Token| {
            let expires = it.expire_time.and_then(|it| SystemTime::try_from(it).ok());
            it.revoke_time.is_none() && expires.is_none_or(|it| it > SystemTime::now())
        };
        let tokens = all(&league).await?;
        let holders: HashSet<_> = tokens.iter().filter(holds).map(|it| &it.identity).collect();
        let has = |name: &str, role: Role| holders.contains(&identity(name, role));
        let is_entrant = self.role() == Role::Entrant;
        let (admins, rows): (Vec<_>, Vec<_>) =
            roster.rows.iter().partition(|it| is_entrant && has(&it.0, Role::Admin));
        let (served, wanting): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|it| !self.again && has(&it.0, self.role()));

        let added = [("token", "secret"), ("expires", "expires"), ("link", "link")];
        // A file that this command printed has them already, and they are replaced.
        let earlier = roster.titles.windows(2).position(|it| it == ["token", "expires"]);
        let is_kept = |column: usize| {
            let place = earlier.and_then(|first| column.checked_sub(first));
            place.and_then(|it| added.get(it)).is_none_or(|it| it.0 != roster.titles[column])
        };
        let kept = |cells: &[String]| -> Vec<String> {
            let cells = cells.iter().enumerate().filter(|(column, _)| is_kept(*column));
            cells.map(|(_, cell)| terminal::plain_lines(cell, "")).collect()
        };
        let added = &added[..if self.link.is_some() { 3 } else { 2 }];
        if !self.options.json {
            let titles = kept(&roster.titles);
            let titles = titles.iter().map(String::as_str);
            terminal::print(roster::line(titles.chain(added.iter().map(|it| it.0))))?;
        }
        for (name, cells) in &wanting {
            let made = self.make(&league, name).await?;
            let values = added.iter().map(|it| made[it.1].as_str().unwrap_or_default());
            let cells = kept(cells);
            terminal::print(match self.options.json {
                true => made.to_string(),
                false => roster::line(cells.iter().map(String::as_str).chain(values)),
            })?;
        }
        for line in &roster.nameless {
            terminal::warn(&format!(
                "{}:{line}: no name is taken from this row, so it gets no token",
                path.display()
            ));
        }
        for (name, _) in admins {
            terminal::warn(&plain(&format!(
                "{name} is an admin's name, so it gets no entrant's token"
            )));
        }
        let (made, role, column) =
            (count(wanting.len(), "token"), role_name(self.role()), &roster.titles[roster.column]);
        terminal::note(plain(&format!(
            "Made {made} as {role}, named by the column {column}. They cannot be shown again."
        )));
        if !served.is_empty() {
            terminal::note(format_args!(
                "Left out {} with a token already: --again includes them.",
                count(served.len(), "row")
            ));
        }
        Ok(())
    }
}
