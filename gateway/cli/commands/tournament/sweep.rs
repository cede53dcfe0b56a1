//! `--sweep NAME=VALUES`: enters one bot once for each value, named by it.

use agon_proto::parameters::placeholder;

use crate::ui::failure::{Failure, Result};
use crate::wiring::bots::{self, BotArg, parameters};

use super::sweep_values::{MAX_VALUES, Sweep};

/// Replaces each bot that has a place for a swept name, or else the last bot, with one for each
/// combination of values. It says whether the first bot is left as it was, to be the baseline.
pub fn expand(wanted: &mut Vec<BotArg>, sweeps: &[Sweep]) -> Result<bool> {
    let names: Vec<_> = sweeps.iter().map(|sweep| sweep.name.as_str()).collect();
    if let Some((_, name)) = names.iter().enumerate().find(|(at, it)| names[..*at].contains(it)) {
        return Err(Failure::usage(format!("{name} is swept twice: give all its values at once")));
    }
    let mut combinations = vec![Vec::new()];
    for Sweep { name, values } in sweeps {
        if combinations.len() * values.len() > MAX_VALUES {
            return Err(Failure::usage(format!("a sweep has at most {MAX_VALUES} combinations")));
        }
        let longer = |earlier: &Vec<_>| {
            Vec::from_iter(
                values.iter().map(|value| [&earlier[..], &[(&**name, &**value)]].concat()),
            )
        };
        combinations = combinations.iter().flat_map(longer).collect();
    }
    let has_place = |bot: &BotArg| names.iter().any(|name| bot.what.contains(&placeholder(name)));
    let last = wanted.len().checked_sub(1).ok_or_else(|| Failure::usage("name a bot to sweep"))?;
    let last = (!wanted.iter().any(has_place)).then_some(last);
    let is_swept = |place: usize, bot: &BotArg| has_place(bot) || last == Some(place);
    let mut swept = Vec::new();
    for (_, bot) in wanted.iter().enumerate().filter(|(place, bot)| is_swept(*place, bot)) {
        parameters::check_places(bot, &names)?;
        let several = |_| format!("{} is several bots, and a sweep takes one", bot.what);
        swept.extend(<[_; 1]>::try_from(bot.bots()?).map_err(several).map_err(Failure::usage)?);
    }
    bots::name_all(&mut swept)?;
    let has_baseline = !is_swept(0, &wanted[0]);
    let mut swept = swept.into_iter();
    for (place, bot) in std::mem::take(wanted).into_iter().enumerate() {
        let Some(found) = is_swept(place, &bot).then(|| swept.next()).flatten() else {
            wanted.push(bot);
            continue;
        };
        let stem = bot.name.as_deref().or(found.name.split(',').next()).unwrap_or_default();
        wanted.extend(combinations.iter().map(|values| {
            let label: String =
                values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            let what = parameters::with_values(&bot.what, values.iter().copied());
            BotArg { name: Some(format!("{stem}{label}")), what, ..bot.clone() }
        }));
    }
    Ok(has_baseline)
}
