//! A tuning run's parameters, and a sweep. The input is read as each.

use agon_proto::parameters::check_name;

use super::cli::sweep_values;

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let parsed = agon_report::tuning::parse(&text);
    match &parsed {
        Ok(parameters) => {
            let lines = parameters.iter().map(|it| {
                let kind = if it.integer { "int" } else { "float" };
                let [c_end, r_end] = [it.c_end, it.r_end]
                    .map(|it| if it > 0.0 { it.to_string() } else { String::new() });
                assert!(check_name(&it.name).is_ok() && (it.min..=it.max).contains(&it.start));
                format!("{},{kind},{},{},{},{c_end},{r_end}\r\n", it.name, it.start, it.min, it.max)
            });
            assert_eq!(agon_report::tuning::parse(&lines.collect::<String>()), parsed);
        }
        Err((line, _)) => assert!((1..=text.lines().count().max(1)).contains(line)),
    }
    let sweep = sweep_values::parse(text.trim());
    for value in sweep.iter().flat_map(|sweep| &sweep.values) {
        assert!(!value.is_empty() && !value.contains([' ', '\n', '"', '\'', '$', ';', ',', '{']));
    }
    parsed.is_ok() || sweep.is_ok()
}
