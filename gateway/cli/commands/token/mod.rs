//! `agon token`: makes, lists and revokes a league's tokens.

mod create;

use agon_proto::v1::{GetIdentityRequest, ListTokensRequest, RevokeTokenRequest, Token};
use agon_report::figures::timestamp;
use agon_runtime::{Channel, role_name, text};
use clap::Subcommand;
use serde_json::{Value, json};

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::league::all_pages;

use crate::wiring::store_args::StoreArgs;

const EXAMPLES: &str = "\
With --server this needs an admin's token in AGON_TOKEN. With --db it needs none.

Examples:
  agon token create me --role admin --db league.db > admin.token
  agon token create ada --server grpcs://arena.example.org:7460
  agon token revoke --name ada";

/// Make, list and revoke a league's tokens
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    Create(create::Args),
    /// List the tokens, without their secrets
    #[command(after_help = "Example:\n  agon token list --json")]
    List(Options),
    /// End a token for good, and within seconds the streams that it has open
    #[command(after_help = "Examples:\n  agon token revoke 7\n  agon token revoke --name ada")]
    Revoke {
        /// The token's id, as `agon token list` gives it
        #[arg(required_unless_present = "name", conflicts_with = "name")]
        id: Option<String>,

        /// Revoke every token of this name
        #[arg(long)]
        name: Option<String>,

        #[command(flatten)]
        options: Options,
    },
    /// Say whose token AGON_TOKEN is
    #[command(after_help = "Example:\n  agon token whoami --server grpcs://arena.example.org:7460")]
    Whoami(Options),
}

#[derive(Debug, clap::Args)]
struct Options {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    store: StoreArgs,
}

pub async fn run(args: Args) -> Result<()> {
    match args.action {
        Action::Create(args) => create::run(args).await,
        Action::List(options) => show(&all(&options.store.open().await?).await?, options.json),
        Action::Revoke { id, name, options } => revoke(id, name, &options).await,
        Action::Whoami(options) => whoami(&options).await,
    }
}

async fn all(league: &Channel) -> Result<Vec<Token>> {
    all_pages(async |page_token| {
        let request = ListTokensRequest { page_token, page_size: 1000 };
        let page = league.access().list_tokens(request).await?.into_inner();
        Ok((page.tokens, page.next_page_token))
    })
    .await
}

async fn revoke(id: Option<String>, name: Option<String>, options: &Options) -> Result<()> {
    let league = options.store.open().await?;
    let mut ids = Vec::from_iter(id);
    if let Some(name) = name {
        let holder = |token: &Token| token.identity.clone().unwrap_or_default().name;
        let tokens = all(&league).await?;
        ids.extend(
            tokens.iter().filter(|token| holder(token) == name).map(|token| token.id.clone()),
        );
        if ids.is_empty() {
            let names: std::collections::BTreeSet<_> = tokens.iter().map(holder).collect();
            return Err(Failure::usage(text::unknown("name", &name, &Vec::from_iter(names))));
        }
    }
    let mut revoked = Vec::new();
    for token_id in ids {
        revoked.extend(
            league.access().revoke_token(RevokeTokenRequest { token_id }).await?.into_inner().token,
        );
    }
    show(&revoked, options.json)
}

async fn whoami(options: &Options) -> Result<()> {
    let league = options.store.open().await?;
    let answer = league.access().get_identity(GetIdentityRequest {}).await?.into_inner();
    let identity = answer.identity.unwrap_or_default();
    let role = role_name(identity.role());
    terminal::print(match (options.json, options.store.server(), answer.open) {
        (true, ..) => json!({"name": identity.name, "role": role, "open": answer.open}).to_string(),
        (_, None, _) => {
            "An admin, as is whoever can open the store. Use --server to try a token.".into()
        }
        (_, _, true) => {
            "An admin: this league has no tokens, and answers only the user who started it.".into()
        }
        _ => plain(&format!("{}, as {role}", identity.name)),
    })
}

fn describe(token: &Token) -> Value {
    let identity = token.identity.clone().unwrap_or_default();
    json!({
        "id": token.id,
        "name": identity.name,
        "role": role_name(identity.role()),
        "created": token.create_time.and_then(timestamp),
        "revoked": token.revoke_time.and_then(timestamp),
        "expires": token.expire_time.and_then(timestamp),
    })
}

fn show(tokens: &[Token], as_json: bool) -> Result<()> {
    let described = tokens.iter().map(describe);
    if as_json {
        return terminal::print(described.collect::<Value>());
    }
    if tokens.is_empty() {
        terminal::note("There are no tokens, so only the user who runs the league can use it.");
        return Ok(());
    }
    let mut table = terminal::table(&["Id", "Name ", "Role ", "Created ", "Expires ", "Revoked "]);
    for token in described {
        table.add_row(
            ["id", "name", "role", "created", "expires", "revoked"]
                .map(|key| plain(token[key].as_str().unwrap_or_default())),
        );
    }
    terminal::print(table.trim_fmt())
}
