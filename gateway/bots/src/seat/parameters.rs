//! Gives a program the numbers that it is to play one match with.
//!
//! The command is already split into words, and a value is a number, so nothing that is put in can
//! become another word or another command.

use std::ffi::OsString;

use agon_proto::parameters::{self, Parameters, placeholder};

use crate::launch::Program;
use crate::talk::Protocol;

/// `program` with each value in the place of its `{NAME}`, or else as a UCI engine's option.
pub fn apply(program: &Program, given: &Parameters) -> Result<Program, String> {
    parameters::check(given)?;
    let mut program = program.clone();
    for (name, value) in given {
        let (place, value) = (placeholder(name), parameters::text(*value));
        let mut is_placed = false;
        let mut fill = |text: &str| {
            // An adapter's source is an argument too, and its braces are its own.
            let has_place = text.contains(&place) && !text.contains('\n');
            is_placed |= has_place;
            has_place.then(|| text.replace(&place, &value))
        };
        for word in program.command.iter_mut().skip(1) {
            if let Some(filled) = word.to_str().and_then(&mut fill) {
                *word = OsString::from(filled);
            }
        }
        let options = &mut program.engine_options.0;
        for (_, setting) in &mut *options {
            if let Some(filled) = fill(setting) {
                *setting = filled;
            }
        }
        if is_placed {
            continue;
        }
        // An option is sent only if the engine lists it. In GTP, a name would be any command at all.
        if program.protocol != Protocol::Uci {
            return Err(format!("its command has no {place} for the parameter {name}"));
        }
        options.retain(|(option, _)| !option.eq_ignore_ascii_case(name));
        options.push((name.clone(), value));
    }
    Ok(program)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::talk::EngineOptions;

    fn applied(
        protocol: Protocol,
        command: &[&str],
        given: &[(&str, f64)],
    ) -> Result<String, String> {
        let command = command.iter().map(OsString::from).collect();
        let engine_options = EngineOptions::split("engine,Hash=16,level={level}").1;
        let program = Program { protocol, command, engine_options, ..Program::default() };
        let given = given.iter().map(|(name, value)| ((*name).into(), *value)).collect();
        apply(&program, &given).map(|it| format!("{:?}{}", it.command, it.engine_options))
    }

    #[test]
    fn a_value_fills_its_places_and_never_the_executable_or_an_adapter() {
        assert_eq!(
            applied(Protocol::Lines, &["/{a}", "x\n{a}", "--w={a},{a}"], &[("a", -0.5)]).unwrap(),
            r#"["/{a}", "x\n{a}", "--w=-0.5,-0.5"],Hash=16,level={level}"#
        );
    }

    #[test]
    fn only_a_uci_engine_takes_a_value_that_has_no_place() {
        let given = [("hash", 64.0), ("level", 3.0)];
        assert_eq!(applied(Protocol::Uci, &["e"], &given).unwrap(), r#"["e"],level=3,hash=64"#);
        assert!(applied(Protocol::Gtp, &["e"], &given).unwrap_err().contains("no {hash}"));
        assert!(applied(Protocol::Uci, &["e"], &[("a\nquit", 1.0)]).is_err());
    }
}
