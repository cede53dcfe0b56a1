//! The tests that a person thinks of as one idea, written in the rule language.
//!
//! `$x` is a card and `$y` an earlier one. Each family is spelt out over all its parameters, with
//! round and small ones weighted more; how likely a family is, the prior learns.

/// A kind of test.
pub(crate) struct Family {
    pub(crate) name: &'static str,
    /// Whether its tests compare two cards.
    pub(crate) binary: bool,
    /// Whether a test's opposite is as natural as the test: odd beside even.
    pub(crate) even_handed: bool,
    /// Its weight before anything is learnt: more if the language says it in one comparison.
    pub(crate) weight: f32,
    pub(crate) phrases: Vec<Phrase>,
}

/// One test, and its weight within its family.
pub(crate) struct Phrase {
    pub(crate) text: String,
    /// A better way to say `not(text)`.
    pub(crate) opposite: Option<String>,
    pub(crate) weight: f32,
}

const SUITS: [&str; 4] = ["C", "D", "H", "S"];
const PLAIN: f32 = 1.0;
const COMPOUND: f32 = 0.4;

pub(crate) fn families() -> Vec<Family> {
    let family = |name, even_handed, weight, phrases: Vec<Phrase>| {
        let binary = phrases[0].text.contains("$y");
        Family { name, binary, even_handed, weight, phrases }
    };
    let same = |part| vec![phrase(format!("equal({part}($x), {part}($y))"), 1.0)];
    let order = |x, y| ["greater", "less"].map(|is| phrase(format!("{is}({x}, {y})"), 1.0)).into();
    let red = pair("equal(color($x), R)".into(), "equal(color($x), B)".into(), 1.0);
    vec![
        family("color", true, PLAIN, vec![red]),
        family("parity", true, PLAIN, vec![pair("even($x)".into(), "odd($x)".into(), 1.0)]),
        family("royal", false, PLAIN, vec![phrase("is_royal($x)".into(), 1.0)]),
        family("suit", false, PLAIN, (0..4).map(|s| phrase(suit_is("$x", s), 1.0)).collect()),
        family("two-suits", true, COMPOUND, two_suits()),
        family("high-low", true, PLAIN, high_low()),
        family("value", false, PLAIN, (1..=13).map(single_value).collect()),
        family("number-class", false, COMPOUND, number_classes()),
        family("value-range", false, COMPOUND, value_ranges()),
        family("card-order", true, COMPOUND, against_cards("less")),
        family("card", false, COMPOUND, against_cards("equal")),
        family("shifted", false, COMPOUND, shifted_properties()),
        family("same-color", true, PLAIN, same("color")),
        family("same-parity", true, PLAIN, same("even")),
        family("same-suit", false, PLAIN, same("suit")),
        family("same-value", false, PLAIN, same("value")),
        family("same-class", true, COMPOUND, same_class()),
        family("both", true, COMPOUND, both()),
        family("value-order", false, PLAIN, order("value($x)", "value($y)")),
        family("suit-order", false, PLAIN, order("suit($x)", "suit($y)")),
        family("deck-order", false, PLAIN, order("$x", "$y")),
        family("suit-cycle", false, COMPOUND, suit_cycles()),
        family("step", false, COMPOUND, steps()),
        family("distance", false, COMPOUND, distances()),
        family("sum", false, COMPOUND, sums()),
        family("remainder", false, COMPOUND, remainders()),
        family("factor", false, COMPOUND, factors()),
        family("aces-high", false, COMPOUND, aces_high()),
        family("shifted-comparison", false, COMPOUND, shifted_comparisons()),
    ]
}

fn phrase(text: String, weight: f32) -> Phrase {
    Phrase { text, opposite: None, weight }
}

fn pair(text: String, opposite: String, weight: f32) -> Phrase {
    Phrase { text, opposite: Some(opposite), weight }
}

fn any(parts: impl IntoIterator<Item = String>) -> String {
    match parts.into_iter().collect::<Vec<_>>().as_slice() {
        [] => "False".into(),
        [only] => only.clone(),
        parts => format!("or({})", parts.join(", ")),
    }
}

fn shifted(term: &str, by: i32) -> String {
    let step = if by > 0 { "plus1" } else { "minus1" };
    (0..by.abs()).fold(term.into(), |term, _| format!("{step}({term})"))
}

fn suit_is(card: &str, suit: usize) -> String {
    format!("equal(suit({card}), {})", SUITS[suit])
}

/// Says that a card's value passes a test, in runs of values.
fn value_in(card: &str, passes: impl Fn(i32) -> bool) -> String {
    let values: Vec<i32> = (1..=13).filter(|&value| passes(value)).collect();
    let compare = |is: &str, value: i32| format!("{is}(value({card}), {value})");
    // Two values in the middle are shorter said one by one.
    let short = |run: &[i32]| run.len() == 2 && run[0] > 1 && run[1] < 13;
    let runs = values.chunk_by(|a, b| a + 1 == *b);
    let runs = runs.flat_map(|run| run.chunks(if short(run) { 1 } else { 13 }));
    any(runs.map(|run| match (run[0], run[run.len() - 1]) {
        (1, 13) => "True".into(),
        (low, high) if low == high => compare("equal", low),
        (1, high) => compare("less", high + 1),
        (low, 13) => compare("greater", low - 1),
        (low, high) => {
            format!("and({}, {})", compare("greater", low - 1), compare("less", high + 1))
        }
    }))
}

/// A relation between the values of `$x` and `$y`, as a case for each value of `$y`.
fn cases(related: impl Fn(i32, i32) -> bool) -> Vec<String> {
    let occurring = (1..=13).filter(|&y| (1..=13).any(|x| related(x, y)));
    let case = |y| format!("and(equal(value($y), {y}), {})", value_in("$x", |x| related(x, y)));
    occurring.map(case).collect()
}

fn related(values: impl Fn(i32, i32) -> bool, weight: f32) -> Phrase {
    phrase(any(cases(values)), weight)
}

/// Says that the value moves by one of `moves`, perhaps round the corner from king to ace.
fn moves_by(moves: &[i32], wraps: bool) -> String {
    let straight =
        moves.iter().map(|&by| format!("equal(value($x), {})", shifted("value($y)", by)));
    let round = cases(|x, y| wraps && [13, -13].iter().any(|lap| moves.contains(&(x - y + lap))));
    any(straight.chain(round))
}

fn two_suits() -> Vec<Phrase> {
    let either = |a, b| any([suit_is("$x", a), suit_is("$x", b)]);
    vec![pair(either(0, 1), either(2, 3), 1.0), pair(either(0, 2), either(1, 3), 1.0)]
}

/// How natural it is to cut the values just below this one: most of all in the middle.
fn cut(value: i32) -> f32 {
    1.0 / (0.5 + (value as f32 - 7.5).abs())
}

fn high_low() -> Vec<Phrase> {
    let at = |k| pair(value_in("$x", |v| v < k), value_in("$x", |v| v >= k), cut(k));
    (3..=12).map(at).collect()
}

fn single_value(value: i32) -> Phrase {
    phrase(value_in("$x", |v| v == value), if matches!(value, 1 | 13) { 3.0 } else { 1.0 })
}

fn number_classes() -> Vec<Phrase> {
    let listed = |values: &[i32], weight| phrase(value_in("$x", |v| values.contains(&v)), weight);
    let mut classes = vec![
        listed(&[2, 3, 5, 7, 11, 13], 4.0),
        listed(&[1, 2, 3, 5, 7, 11, 13], 1.0),
        listed(&[2, 3, 5, 7], 1.0),
        listed(&[1, 2, 3, 5, 8, 13], 1.0),
        listed(&[1, 4, 9], 1.0),
        listed(&[1, 2, 4, 8], 0.5),
    ];
    for (modulus, remainder) in (3..=5).flat_map(|m| (0..m).map(move |r| (m, r))) {
        let weight = if remainder == 0 { 12.0 } else { 1.0 } / (modulus * (modulus - 2)) as f32;
        classes.push(phrase(value_in("$x", |v| v % modulus == remainder), weight));
    }
    classes
}

fn value_ranges() -> Vec<Phrase> {
    let ranges = (2..=11).flat_map(|low| (low + 1..=12).map(move |high| (low, high)));
    let range = |(low, high)| {
        let weight = if (low, high) == (2, 10) { 10.0 } else { 1.0 };
        phrase(value_in("$x", |v| (low..=high).contains(&v)), weight)
    };
    ranges.map(range).collect()
}

fn against_cards(is: &str) -> Vec<Phrase> {
    let cards = agon_games::eleusis::Card::DECK;
    cards.iter().map(|card| phrase(format!("{is}($x, {card})"), 1.0)).collect()
}

/// Every property of a card that `plus1` or `minus1` has moved.
fn shifted_properties() -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for by in [1, -1, 2, -2] {
        let (card, weight) = (shifted("$x", by), 1.0 / (by * by) as f32);
        let colors = ["B", "R"].map(|color| format!("equal(color({card}), {color})"));
        let tests = ["even", "odd", "is_royal"].map(|test| format!("{test}({card})"));
        phrases.extend(tests.into_iter().chain(colors).map(|text| phrase(text, weight)));
    }
    phrases
}

/// Every comparison of two cards' parts in which `plus1` or `minus1` has moved one of them.
fn shifted_comparisons() -> Vec<Phrase> {
    let mut phrases = vec![phrase("equal($x, $y)".into(), 1.0)];
    for (part, by) in
        ["value(_)", "suit(_)", "_"].iter().flat_map(|p| [1, -1, 2, -2].map(|b| (p, b)))
    {
        let (x, y, weight) =
            (part.replace('_', "$x"), part.replace('_', "$y"), 1.0 / (by * by) as f32);
        for is in ["equal", "less", "greater"] {
            phrases.push(phrase(format!("{is}({x}, {})", shifted(&y, by)), weight));
            phrases.push(phrase(format!("{is}({}, {y})", shifted(&x, by)), weight / 2.0));
        }
    }
    for (part, by) in ["color", "suit"].iter().flat_map(|part| [(part, 1), (part, -1)]) {
        phrases.push(phrase(format!("equal({part}({}), {part}($y))", shifted("$x", by)), 0.25));
        phrases.push(phrase(format!("equal({part}($x), {part}({}))", shifted("$y", by)), 0.25));
    }
    phrases
}

fn same_class() -> Vec<Phrase> {
    let same =
        |test: &str, weight| phrase(format!("equal({test}, {})", test.replace("$x", "$y")), weight);
    let mut phrases = vec![same("is_royal($x)", 4.0)];
    phrases.extend([7, 8].map(|k| same(&value_in("$x", |v| v < k), 2.0)));
    phrases.extend(two_suits().iter().map(|half| same(&half.text, 0.5)));
    phrases.push(same(&number_classes()[0].text, 0.5));
    phrases
}

/// Both cards have a plain property. Its opposite is that one of them, at least, lacks it.
fn both() -> Vec<Phrase> {
    let [royal, even, odd] = ["is_royal", "even", "odd"].map(|test| format!("{test}($x)"));
    let [red, black] = ["R", "B"].map(|color| format!("equal(color($x), {color})"));
    let suits =
        (0..4).map(|suit| (suit_is("$x", suit), format!("not({})", suit_is("$x", suit)), 0.25));
    let plain =
        [(royal.clone(), format!("not({royal})"), 1.0), (even, odd, 0.5), (red, black, 1.0)];
    let of_each = |join: &str, test: &str| format!("{join}({}, {test})", test.replace("$x", "$y"));
    let each_way = |(test, opposite, weight): (String, String, f32)| {
        [(&test, &opposite), (&opposite, &test)]
            .map(|(has, lacks)| pair(of_each("and", has), of_each("or", lacks), weight))
    };
    plain.into_iter().chain(suits).flat_map(each_way).collect()
}

/// Each suit calls for one other. The suits' own order is the likeliest.
fn suit_cycles() -> Vec<Phrase> {
    let follows = |y, x| format!("and({}, {})", suit_is("$y", y), suit_is("$x", x));
    let round =
        |by, y, x| any([format!("equal(suit($x), {})", shifted("suit($y)", by)), follows(y, x)]);
    let mut phrases = vec![phrase(round(1, 3, 0), 3.0), phrase(round(-1, 0, 3), 3.0)];
    for code in 0..256 {
        let next = [0, 2, 4, 6].map(|shift| code >> shift & 3);
        if (0..4).all(|suit| next[suit] != suit && next.contains(&suit)) {
            phrases.push(phrase(any((0..4).map(|suit| follows(suit, next[suit]))), 1.0));
        }
    }
    phrases
}

/// The value goes one way: by just so much, or by up to so much.
fn steps() -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for (size, sign) in (1..=6).flat_map(|size| [(size, 1), (size, -1)]) {
        let weight = if sign > 0 { 2.0 } else { 1.0 } / size as f32;
        for wraps in [false, true] {
            let up_to = |least| (least..=size).map(|by| by * sign).collect::<Vec<_>>();
            phrases.push(phrase(moves_by(&up_to(1), wraps), weight));
            phrases.push(phrase(moves_by(&up_to(size), wraps), weight / size as f32));
            phrases.push(phrase(moves_by(&up_to(0), wraps), weight / 8.0));
        }
    }
    phrases
}

/// The value goes either way: by just so much, by up to so much, or by an amount in a range.
fn distances() -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for (size, wraps) in (1..=6).flat_map(|size| [(size, false), (size, true)]) {
        let weight = if wraps { 0.5 } else { 1.0 } / size as f32;
        for (least, share) in [(0, 1.0), (1, 1.0 / size as f32), (size, 0.5 / size as f32)] {
            let moves: Vec<i32> = (-size..=size).filter(|by: &i32| by.abs() >= least).collect();
            phrases.push(phrase(moves_by(&moves, wraps), weight * share));
        }
    }
    for (least, most) in (2..=4).flat_map(|least| (least + 1..=6).map(move |most| (least, most))) {
        phrases.push(related(|x, y| (least..=most).contains(&(x - y).abs()), 0.04));
    }
    phrases
}

/// The sum is below a bound, perhaps with royals worth 10, or in a range, or a multiple.
fn sums() -> Vec<Phrase> {
    let below = (10..=18).map(|k| related(|x, y| x + y < k, cut(k - 7)));
    let as_tens = (10..=18).map(|k| related(|x, y| x.min(10) + y.min(10) < k, cut(k - 7) / 8.0));
    let ranges = [8, 10, 12].into_iter().flat_map(|low| [15, 16, 18, 20].map(|high| low..=high));
    let within = ranges.map(|range| related(|x, y| range.contains(&(x + y)), 0.08));
    let multiple = (3..=5).map(|m| related(|x, y| (x + y) % m == 0, 1.0 / (m - 2) as f32));
    below.chain(as_tens).chain(within).chain(multiple).collect()
}

/// The remainder after division stays the same, or goes up or down by one.
fn remainders() -> Vec<Phrase> {
    let moves = (3..=5).flat_map(|modulus| [(0, 2.0), (1, 1.0), (-1, 0.3)].map(|it| (modulus, it)));
    let moved = |(modulus, (by, weight)): (i32, (i32, f32))| {
        related(|x, y| (x - y - by) % modulus == 0, weight / (modulus - 2).pow(2) as f32)
    };
    moves.map(moved).collect()
}

/// One value divides the other, or they share a factor, or their product is below a bound.
fn factors() -> Vec<Phrase> {
    let mut phrases = vec![
        related(|x, y| x % y == 0 || y % x == 0, 1.0),
        related(|x, y| (2..=13).any(|factor| x % factor == 0 && y % factor == 0), 1.0),
    ];
    phrases.extend([20, 30, 40, 50, 60].map(|k| related(|x, y| x * y < k, 0.2)));
    phrases
}

/// The order of values when an ace is above a king.
fn aces_high() -> Vec<Phrase> {
    let above = |a: &str, b: &str| {
        let is_ace = |card: &str| value_in(card, |value| value == 1);
        let higher = any([is_ace(a), format!("greater(value({a}), value({b}))")]);
        phrase(format!("and(not({}), {higher})", is_ace(b)), 1.0)
    };
    vec![above("$x", "$y"), above("$y", "$x")]
}
