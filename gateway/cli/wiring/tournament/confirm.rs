//! Writes the `agon sprt` command that tests a tuning run's values against those that it began with.

use std::path::Path;

use agon_proto::parameters::text;
use agon_proto::time::from_proto;
use agon_proto::v1::openings::Source as Openings;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, Limits, LocalSetup, Tournament};
use agon_report::tuning;

use crate::wiring::bots::parameters::with_values;

/// The command, for a shell. `store_flags` lead it to the run's league.
pub fn command(tournament: &Tournament, store_flags: &str) -> Option<String> {
    let (spec, game) = (tournament.spec.as_ref()?, tournament.game.as_ref()?);
    let entrant = tournament.entrants.first()?;
    let (what, values) = (as_written(entrant)?, tuning::values(tournament));
    let bot = |name: &str, is_tuned: bool| {
        let values = values
            .iter()
            .map(|(it, value)| (&*it.name, if is_tuned { *value } else { tuning::start(it) }));
        let values: Vec<_> = values.map(|(name, value)| (name, text(value))).collect();
        format!("{name}={}", with_values(&what, values.iter().map(|(name, it)| (*name, &**it))))
    };
    let mut words = vec![game.reference(), bot("tuned", true), bot("start", false)];
    let mut flag = |name: &str, value: Option<String>| {
        words.extend(value.into_iter().flat_map(|value| [name.into(), value]));
    };
    spec.options.iter().for_each(|(key, value)| flag("-o", Some(format!("{key}={value}"))));
    flag("--seats", (spec.seats != 2).then(|| spec.seats.to_string()));
    let openings = spec.openings.as_ref().and_then(|openings| openings.source.as_ref());
    let openings = openings.map(|source| match source {
        Openings::RandomMoves(0) => "none".into(),
        Openings::RandomMoves(moves) => format!("random:{moves}"),
        Openings::File(file) => file.name.clone(),
    });
    flag("--openings", openings);
    let limits = spec.limits.unwrap_or_default();
    let mut usual = Limits::default().resolve(game).unwrap_or_default();
    // Beside a clock, even the usual time for a move must be asked for.
    usual.move_time.take_if(|_| limits.clock.is_some());
    let own = limit_flags(limits).into_iter().zip(limit_flags(usual));
    own.filter(|(own, usual)| own != usual).for_each(|((name, value), _)| flag(name, value));
    words.extend(tournament.local.iter().flat_map(setup_flags));

    let here = std::env::current_dir().unwrap_or_default();
    let elsewhere =
        entrant.program.as_ref().filter(|program| here != Path::new(&program.directory));
    let go_there = elsewhere.map(|it| format!("cd {} && ", quoted(&it.directory)));
    let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
    Some(format!("{}agon sprt {}{store_flags}", go_there.unwrap_or_default(), words.join(" ")))
}

fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_ascii_alphanumeric() || "_-+=:,./@".contains(it)) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// An entrant as a user would name it, with any values that it had besides those that were tuned.
fn as_written(entrant: &Entrant) -> Option<String> {
    let mut what = match (&entrant.program, entrant.source()?) {
        (Some(program), _) => program.run.clone(),
        (None, Source::Address(address)) => address.clone(),
        (None, source) => source.bot(),
    };
    let fixed = &entrant.player.as_ref()?.parameters;
    what.extend(fixed.iter().map(|(name, value)| format!(",{name}={}", text(*value))));
    Some(what)
}

fn limit_flags(limits: Limits) -> [(&'static str, Option<String>); 5] {
    let time = |time| humantime::format_duration(from_proto(time)).to_string().replace(' ', "");
    let clock = limits.clock.map(|clock| {
        [clock.base, clock.increment].map(|part| time(part.unwrap_or_default())).join("+")
    });
    [
        ("--move-time", limits.move_time.map(time)),
        ("--clock", clock),
        ("--max-moves", Some(limits.max_moves().to_string())),
        ("--repetitions", Some(limits.repetitions().to_string())),
        ("--memory", Some(limits.memory_bytes.to_string())),
    ]
}

fn setup_flags(local: &LocalSetup) -> Vec<String> {
    let programs = local.programs.clone().unwrap_or_default();
    let rules = [&local.rules_url].into_iter().chain(&local.more_rules_urls);
    let valued = (rules.map(|url| ("rules", url)))
        .chain([("gateway", &local.gateway_url)])
        .chain(programs.allow_read.iter().map(|path| ("allow-read", path)))
        .chain(programs.allow_write.iter().map(|path| ("allow-write", path)));
    let valued = valued.filter(|(_, value)| !value.is_empty());
    let switches = [
        ("--sandbox=off", programs.sandbox == Some(false)),
        ("--no-warm-start", programs.no_warm_start),
        ("--ponder", programs.ponder),
        ("--fetch-dependencies", programs.fetch_dependencies),
    ];
    let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into());
    valued.map(|(name, value)| format!("--{name}={value}")).chain(switches).collect()
}
