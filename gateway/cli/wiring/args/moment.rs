//! Reads a time to come, as people type one.

use std::time::SystemTime;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

/// How `--help` explains it.
pub const HELP: &str = "\
A TIME is a span from now (36h, 4weeks), a day, which means its end (2027-01-31), or a time of day
(\"2027-01-31 18:00\"). It is in this machine's zone unless it ends in Z, +01:00 or [Europe/Paris].";

pub fn moment(text: &str) -> Result<SystemTime, String> {
    read(text, Timestamp::now(), TimeZone::system()).map(SystemTime::from)
}

fn read(text: &str, now: Timestamp, zone: TimeZone) -> Result<Timestamp, String> {
    let text = text.trim().replace(" UTC", "Z");
    let read = if let Ok(span) = humantime::parse_duration(&text.to_lowercase()) {
        now.checked_add(span)
    } else if !text.contains(':') {
        let next_day = text.parse::<Date>().and_then(Date::tomorrow);
        next_day.and_then(|day| day.to_zoned(zone)).map(|it| it.timestamp())
    } else if text.ends_with(']') {
        text.parse::<Zoned>().map(|it| it.timestamp())
    } else {
        let local = || text.parse::<DateTime>()?.to_zoned(zone).map(|it| it.timestamp());
        text.parse::<Timestamp>().or_else(|_| local())
    };
    read.map_err(|error| format!("{error}. Write 4weeks, 2027-01-31 or \"2027-01-31 18:00\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_in_the_machines_zone_unless_it_names_its_own() {
        let (now, zone) =
            ("2027-01-01T00:00:00Z".parse().unwrap(), jiff::tz::offset(-5).to_time_zone());
        for (text, meant) in [
            ("2w", "2027-01-15T00:00:00Z"),
            ("2027-01-31", "2027-02-01T05:00:00Z"),
            ("2027-01-31 18:00", "2027-01-31T23:00:00Z"),
            ("2027-01-31T18:00:30+01:00", "2027-01-31T17:00:30Z"),
            ("2027-01-31 18:00 UTC", "2027-01-31T18:00:00Z"),
        ] {
            assert_eq!(
                read(text, now, zone.clone()).map(|it| it.to_string()).as_deref(),
                Ok(meant)
            );
        }
        for text in ["", "18:00", "31/01/2027", "2027-02-30", "99999999y", "2027-01-31 18:00 CET"] {
            assert!(read(text, now, zone.clone()).is_err(), "{text}");
        }
    }
}
