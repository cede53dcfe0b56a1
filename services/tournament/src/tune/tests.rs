use agon_proto::v1::TuneSpec;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::played::Placing;

fn parameter(name: &str, integer: bool, [start, min, max]: [f64; 3]) -> TunedParameter {
    TunedParameter { name: name.into(), integer, start, min, max, c_end: 0.0, r_end: 0.0 }
}

fn resolved(parameters: Vec<TunedParameter>, batch: u32, pairs: u32) -> TuneSpec {
    let mut spec = TuneSpec { parameters, batch };
    resolve(&mut spec, pairs).unwrap();
    spec
}

fn game(number: u32, winner: u16) -> Played {
    let placing =
        |entrant| Placing { entrant, rank: 1 + u8::from(entrant != winner), ..Placing::default() };
    let seats = [number as u16 % 2, 1 - number as u16 % 2].map(placing).into();
    Played { number, round: number / 2, group: number & !1, line: 0, start: 0, seats }
}

#[test]
fn the_gains_are_those_that_openbench_defines() {
    let (c_end, r_end, batches) = (4.0, 0.002, 500.0_f64);
    let parameters = [TunedParameter { c_end, r_end, ..parameter("x", false, [50.0, 0.0, 100.0]) }];
    let tuning = Tuning { parameters: &parameters, batch: 8, pairs: 4000, seed: 1 };
    for k in [1_u32, 2, 137, 500] {
        let c = c_end * batches.powf(0.101) / f64::from(k).powf(0.101);
        let a = r_end * c_end * c_end * (50.0 + batches).powf(0.602);
        let r = a / (50.0 + f64::from(k)).powf(0.602) / (c * c);

        let pair = 8 * k - 1;
        let [plus, minus] = tuning.sides(&[50.0], pair).map(|side| side["x"]);
        assert!(((plus - minus).abs() - 2.0 * c).abs() < 0.0011, "{plus} and {minus} for {c}");
        let mut values = [50.0];
        tuning.learn(&mut values, &[game(2 * pair, 0), game(2 * pair + 1, 0)]);
        assert!((values[0] - 50.0 - 2.0 * r * c * (plus - minus).signum()).abs() < 1e-12);
    }
}

#[test]
fn whole_numbers_differ_stay_in_range_and_keep_their_mean() {
    let parameters = [TunedParameter { c_end: 0.01, ..parameter("n", true, [3.0, 0.0, 9.0]) }];
    let tuning = Tuning { parameters: &parameters, batch: 8, pairs: 4000, seed: 2 };
    let given = |value| (0..4000).map(move |pair| tuning.sides(&[value], pair).map(|it| it["n"]));
    assert!(given(3.3).all(|[a, b]| (a - b).abs() == 1.0 && a.fract() == 0.0));
    assert!((given(3.3).flatten().sum::<f64>() / 8000.0 - 3.3).abs() < 0.02);
    assert!(given(9.0).flatten().all(|value| value == 8.0 || value == 9.0));
}

#[test]
fn every_parameter_has_a_lot_of_its_own() {
    let tuning = Tuning { parameters: &[], batch: 8, pairs: 64, seed: 3 };
    let lots: Vec<Vec<_>> = (0..64).map(|pair| tuning.signs(pair).take(256).collect()).collect();
    let of = |index: usize| lots.iter().map(|signs| signs[index] > 0.0).collect::<Vec<_>>();
    assert_eq!((0..256).map(of).collect::<std::collections::HashSet<_>>().len(), 256);
}

/// A made-up bot loses 200 Elo for each parameter that is half its range from the best value.
#[test]
fn the_defaults_find_a_known_optimum_from_far_off() {
    let parameters = vec![
        parameter("a", false, [0.95, 0.0, 1.0]),
        parameter("b", false, [-90.0, -100.0, 100.0]),
        parameter("c", true, [20.0, 0.0, 1000.0]),
        parameter("d", true, [38.0, 0.0, 40.0]),
        parameter("e", false, [0.001, 0.001, 0.011]),
    ];
    let best = [0.3, 40.0, 620.0, 12.0, 0.008];
    let spec = resolved(parameters, 0, DEFAULT_PAIRS);
    let errors = |values: Vec<f64>| {
        let each = spec.parameters.iter().zip(best).zip(values);
        each.map(|((it, best), value)| (value - best).abs() / (it.max - it.min)).collect::<Vec<_>>()
    };
    let elo = |side: Parameters| {
        errors(side.into_values().collect()).iter().map(|it| -800.0 * it * it).sum::<f64>()
    };
    let is_found = |&seed: &u64| {
        let (parameters, batch) = (&spec.parameters, spec.batch);
        let tuning = Tuning { parameters, batch, pairs: DEFAULT_PAIRS, seed };
        let (mut values, mut played) = (tuning.start(), Vec::new());
        let mut luck = ChaCha8Rng::seed_from_u64(seed);
        for first in (0..tuning.pairs).step_by(batch as usize) {
            for number in 2 * first..2 * (first + batch) {
                let [plus, minus] = tuning.sides(&values, number / 2).map(elo);
                let loses = luck.random_bool(1.0 / (1.0 + 10_f64.powf((plus - minus) / 400.0)));
                played.push(game(number, loses.into()));
            }
            tuning.learn(&mut values, &played[2 * first as usize..]);
        }
        assert_eq!(tuning.course(&played).last(), Some((played.len(), values.clone())));
        errors(values).iter().all(|error| *error < 0.1)
    };
    let found = (1..=40).filter(is_found).count();
    println!("found in {found} of 40 seeds");
    assert!(found >= 36);
}

#[test]
fn a_course_stops_at_the_first_batch_that_is_not_whole() {
    let spec = resolved(vec![parameter("x", false, [1.0, 0.0, 2.0])], 2, 5);
    let tuning = Tuning { parameters: &spec.parameters, batch: 2, pairs: 5, seed: 4 };
    let games = |played: &[Played]| tuning.course(played).map(|it| it.0).collect::<Vec<_>>();
    let mut played: Vec<_> = (0..10).map(|number| game(number, 0)).collect();
    assert_eq!(games(&played), [0, 4, 8, 10]);
    played.remove(6);
    assert_eq!(games(&played), [0, 4]);
}
