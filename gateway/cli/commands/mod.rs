//! The subcommands, and the options that all of them have.

mod analyze;
mod bot;
mod challenge;
mod check;
mod close;
mod connect;
mod delete;
mod disqualify;
mod enter;
mod export;
mod finish;
mod games;
mod list;
mod new;
mod online;
mod pause;
mod perft;
mod play;
mod proto;
mod queue;
mod rate;
mod release;
mod replay;
mod rerun;
mod resume;
mod rule;
mod sandbox;
mod serve;
mod settings;
mod shell;
mod solve;
mod sprt;
mod standings;
mod submissions;
mod submit;
mod token;
mod tournament;
mod tune;
mod withdraw;

use agon_runtime::telemetry::{self, Filter};
use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand, ValueEnum};

use crate::ui::failure::Result;
use crate::wiring::args::credentials::CredentialArgs;

const EXAMPLES: &str = "\
Examples:
  agon play zener human builtin:greedy      Play a game yourself
  agon tournament zener submissions/        Rank a folder of bots
  agon replay 1-7                           Step through one of its games
  agon sprt connect4 new.py old.py          Is the new version stronger?";

/// Tournaments between game-playing programs
#[derive(Debug, Parser)]
#[command(name = "agon", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    credentials: CredentialArgs,

    /// What to log, such as `debug` or `warn,agon_referee=info` [default: warn; for serve, info]
    #[arg(long, global = true, env = "AGON_LOG", value_name = "LEVEL", help_heading = "Logs")]
    log: Option<Filter>,

    /// How to write logs
    #[arg(long, global = true, env = "AGON_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text", help_heading = "Logs")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, Subcommand)]
enum Command {
    Play(play::Args),
    Tournament(tournament::Args),
    Sprt(sprt::Args),
    Tune(tune::Args),
    Resume(resume::Args),
    Pause(pause::Args),
    Finish(finish::Args),
    Delete(delete::Args),
    Enter(enter::Args),
    Disqualify(disqualify::Args),
    Rerun(rerun::Args),
    Withdraw(withdraw::Args),
    Standings(standings::Args),
    List(list::Args),
    Replay(replay::Args),
    #[command(alias = "analyse")]
    Analyze(analyze::Args),
    Export(export::Args),
    Rate(rate::Args),
    Check(check::Args),
    New(new::Args),
    Games(games::Args),
    Solve(solve::Args),
    Rule(rule::Args),
    Perft(perft::Args),
    Bot(bot::Args),
    Sandbox(sandbox::Args),
    Serve(serve::Args),
    Submit(submit::Args),
    Submissions(submissions::Args),
    Challenge(challenge::Args),
    Queue(queue::Args),
    Close(close::Args),
    Connect(connect::Args),
    Online(online::Args),
    Token(token::Args),
    Release(release::Args),
    Settings(settings::Args),
    Proto(proto::Args),
    Completions(shell::CompletionsArgs),
    Man(shell::ManArgs),
}

/// What other tools call Agon's commands.
const SYNONYMS: [(&str, &str); 6] = [
    ("run", "tournament"),
    ("rank", "tournament"),
    ("match", "play"),
    ("init", "new"),
    ("results", "standings"),
    ("report", "export"),
];

impl Cli {
    /// Reads the command line, or exits.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|mut error| {
            let typed = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string);
            let typed = typed.filter(|typed| std::env::args_os().nth(1) == Some(typed.into()));
            if let Some((_, ours)) = SYNONYMS.iter().find(|(it, _)| typed.as_deref() == Some(it)) {
                error
                    .insert(ContextKind::SuggestedSubcommand, ContextValue::String((*ours).into()));
            }
            error.exit()
        })
    }

    pub async fn run(self) -> Result<()> {
        let (service, level) = match &self.command {
            Command::Serve(args) => (args.title(), tracing::Level::INFO),
            _ => ("agon".into(), tracing::Level::WARN),
        };
        let filter = self.log.unwrap_or_else(|| Filter::new().with_default(level));
        telemetry::init(&service, filter, self.log_format == LogFormat::Json);
        self.credentials.adopt()?;

        match self.command {
            Command::Play(args) => play::run(args).await,
            Command::Tournament(args) => tournament::run(args).await,
            Command::Sprt(args) => sprt::run(args).await,
            Command::Tune(args) => tune::run(args).await,
            Command::Resume(args) => resume::run(args).await,
            Command::Pause(args) => pause::run(args).await,
            Command::Finish(args) => finish::run(args).await,
            Command::Enter(args) => enter::run(args).await,
            Command::Disqualify(args) => disqualify::run(args).await,
            Command::Rerun(args) => rerun::run(args).await,
            Command::Withdraw(args) => withdraw::run(args).await,
            Command::Standings(args) => standings::run(args).await,
            Command::List(args) => list::run(args).await,
            Command::Replay(args) => replay::run(args).await,
            Command::Analyze(args) => analyze::run(args).await,
            Command::Export(args) => export::run(args).await,
            Command::Rate(args) => rate::run(args).await,
            Command::Check(args) => check::run(args).await,
            Command::New(args) => new::run(args).await,
            Command::Games(args) => games::run(args).await,
            Command::Solve(args) => solve::run(args).await,
            Command::Rule(args) => rule::run(args),
            Command::Perft(args) => perft::run(args).await,
            Command::Bot(args) => bot::run(args).await,
            Command::Sandbox(args) => sandbox::run(args),
            Command::Serve(args) => serve::run(args).await,
            Command::Submit(args) => submit::run(args).await,
            Command::Submissions(args) => submissions::run(args).await,
            Command::Connect(args) => connect::run(args).await,
            Command::Online(args) => online::run(args).await,
            Command::Token(args) => token::run(args).await,
            Command::Delete(args) => delete::run(args).await,
            Command::Challenge(args) => challenge::run(args).await,
            Command::Queue(args) => queue::run(args).await,
            Command::Close(args) => close::run(args).await,
            Command::Release(args) => release::run(args).await,
            Command::Settings(args) => settings::run(args).await,
            Command::Proto(args) => proto::run(args),
            Command::Completions(args) => shell::completions(args),
            Command::Man(args) => shell::man(args),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of each `agon` command in a page's code blocks.
    fn commands(page: &str) -> Vec<Vec<String>> {
        let blocks: String = page.split("```").skip(1).step_by(2).collect();
        let lines = blocks.replace("\\\n", " ").replace(" && ", "\n").replace(" | ", "\n");
        let lines = lines.lines().map(|line| line.trim_start_matches("$ "));
        let words = |line| {
            let words = shlex::split(line).unwrap_or_default().into_iter();
            words.take_while(|word| !word.starts_with(['>', '<', '&'])).collect()
        };
        lines.filter(|line| line.starts_with("agon ") && !line.contains('─')).map(words).collect()
    }

    #[test]
    fn every_command_that_the_manual_shows_is_understood() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = root.join("docs").read_dir().unwrap().map(|page| page.unwrap().path());
        let pages = pages.chain([root.join("README.md")]).filter(|page| page.is_file());
        let pages = pages.filter_map(|page| std::fs::read_to_string(page).ok());
        let commands: Vec<_> = pages.flat_map(|page| commands(&page)).collect();
        assert!(commands.len() > 40);
        for mut command in commands {
            // The page has put this in the environment.
            if command.get(1).is_some_and(|it| it == "submit" || it == "connect") {
                command.push("--server=127.0.0.1:7460".into());
            }
            if let Err(error) = Cli::try_parse_from(&command) {
                panic!("{command:?}: {error}");
            }
        }
    }
}
