//! What a check found, in the terminal.

use std::ops::Deref;

use agon_bots::Summary;
use agon_proto::v1::Findings;
use agon_report::check::{Check, millis, result, slowest};
use console::{Alignment, pad_str, style};
use serde_json::{Value, json};

use crate::ui::match_display::evidence;
use crate::ui::terminal::{plain, plain_lines};

/// More of a bot's files are only counted, but for in JSON.
const SHOWN_FILES: usize = 20;

/// One bot's check.
pub struct Report {
    check: Check,
    manifest: Option<Summary>,
}

impl Deref for Report {
    type Target = Check;

    fn deref(&self) -> &Check {
        &self.check
    }
}

impl Report {
    /// `manifest` says what the bot is, if it is a program on this machine.
    pub fn new(name: String, found: Findings, manifest: Option<Summary>) -> Self {
        Self { check: Check::new(name, found), manifest }
    }

    /// One line: the verdict, and the slowest move or the first thing that is wrong.
    pub fn brief(&self) -> String {
        let failed = self.trials.iter().find(|trial| trial.fails());
        let failure =
            failed.and_then(|it| Some(format!("{} (in {})", it.mistake()?.cause(), it.name)));
        let failure = self.cannot_start.as_ref().map(|it| format!("no-start: {it}")).or(failure);
        let time = format!("{:.0} ms at most", millis(self.times().1));
        let doubt = self.trials.iter().find(|trial| trial.mistake().is_some());
        let doubt = doubt.map(|trial| format!("with other options, it fails in {}", trial.name));
        let (verdict, detail) = match (failure, doubt.or(self.warnings().pop_first())) {
            (Some(failure), _) => (style("fail").red(), failure),
            (None, Some(warning)) => (style("warn").yellow(), format!("{time}; {warning}")),
            (None, None) => (style("ok  ").green(), time),
        };
        let (name, detail) = (plain(&self.name), plain(detail.lines().next().unwrap_or_default()));
        format!("{verdict}  {}  {detail}", pad_str(&name, 20, Alignment::Left, None))
    }

    pub fn text(&self) -> String {
        let mut lines = vec![style(plain(&self.name)).bold().to_string()];
        lines.extend(self.manifest.iter().flat_map(manifest_lines));
        if let Some(cause) = &self.cannot_start {
            lines.push(format!(
                "  {}  no-start: {}\n",
                style("fail").red(),
                plain_lines(cause, "")
            ));
            return lines.join("\n");
        }
        // Where a bot fails on the first move as well, it is not a position that is to blame.
        let fails_anywhere = self.trials.first().is_some_and(|first| first.mistake().is_some());
        let mut shown = Vec::new();
        for trial in &self.trials {
            let word = style(format!("{:4}", result(trial)));
            let result = match result(trial) {
                "ok" => word.green(),
                "warn" => word.yellow(),
                _ => word.red(),
            };
            let name = plain(&trial.name);
            lines.push(format!("  {result}  {name:<32}{:>8.1} ms", millis(slowest(trial))));
            let Some(made) = trial.mistake() else { continue };

            // The example after a semicolon differs from one position to the next.
            let fault = made.fault().map(|it| (it.kind, it.message.split(';').next()));
            if fails_anywhere && shown.contains(&fault) {
                if let Some(line) = lines.last_mut() {
                    *line += "  as above";
                }
                continue;
            }
            shown.push(fault);
            lines.push(evidence(made).trim_start_matches('\n').into());
            if !fails_anywhere || self.trials.iter().any(|other| other.mistake().is_none()) {
                lines.push(format!("     to mend: {}", plain(&trial.advice)));
            }
            if !trial.only_with.is_empty() {
                let flags = trial.only_with.iter().map(|(key, value)| format!(" -o {key}={value}"));
                lines.push(plain(&format!(
                    "     This matters only with{}.",
                    flags.collect::<String>()
                )));
            }
        }
        lines.extend(
            self.warnings().iter().map(|it| format!("  {}  {}", style("warn").yellow(), plain(it))),
        );
        let (mean, longest) = self.times();
        let verdict = if self.passed() { "Passed" } else { "Failed" };
        lines.push(format!(
            "  {verdict}. A move took {:.1} ms on average, and {:.1} ms at most.\n",
            millis(mean),
            millis(longest)
        ));
        lines.join("\n")
    }

    pub fn json(&self) -> Value {
        let mut json = self.check.json();
        json["manifest"] = json!(self.manifest);
        json
    }
}

fn manifest_lines(manifest: &Summary) -> Vec<String> {
    let list = |names: &[String]| match names.split_at_checked(SHOWN_FILES) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    };
    let folder =
        if manifest.reads_folder { "; here it may also read the rest of its folder" } else { "" };
    let run = manifest.run.as_deref().unwrap_or("what its build makes");
    let rows = [
        ("files", list(&manifest.files) + folder),
        ("omits", list(&manifest.left_out)),
        ("build", manifest.build.clone().unwrap_or_default()),
        ("run", format!("{run} ({})", manifest.protocol)),
    ];
    let rows = rows.into_iter().filter(|(_, value)| !value.is_empty());
    rows.map(|(label, value)| format!("  {} {}", style(format!("{label:5}")).dim(), plain(&value)))
        .collect()
}
