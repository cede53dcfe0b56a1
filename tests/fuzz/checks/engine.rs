//! What a text bot or an engine prints. The input is its settings, a line end and its output.

use agon_proto::v1::{ProgramView, Start, Turn, View, view};
use agon_proto::values::Values;

use super::talk::{EngineOptions, Protocol};

const VIEW: &str = r#"{"uci": {"position": "startpos", "moves": {"e2e4": "e4"}},
    "gtp": {"size": 9, "komi": 7.5, "colour": "B", "moves": []}}"#;

/// The moves and faults that come of an output that is delivered so many bytes at a time.
fn heard(
    protocol: Protocol,
    options: &EngineOptions,
    mut output: &[u8],
    step: usize,
) -> Vec<Option<(String, Values)>> {
    let view = ProgramView { json: VIEW.into(), text: vec!["go".into()], ..ProgramView::default() };
    let view = Some(View { game: Some(view::Game::Program(view)) });
    let mut turn = Turn { view, legal_moves: vec!["e4".into()], ..Turn::default() };
    let (mut talk, mut answers) = (protocol.begin(&Start::default(), options), Vec::new());
    while talk.greeting().is_some() || talk.request(&mut turn).is_ok() {
        let mut from = 0;
        let mut ends = (0..output.len()).step_by(step).chain([output.len()]);
        let Some(answer) = ends.find_map(|end| talk.answer(&turn, &output[..end], &mut from))
        else {
            break;
        };
        output = &output[from..];
        answers.push(answer.r#move.ok().map(|r#move| (r#move, answer.values)));
    }
    answers
}

pub fn check(input: &[u8]) -> bool {
    let (settings, output) = super::cut(input, b'\n');
    let settings = String::from_utf8_lossy(settings);
    let (_, options) = EngineOptions::split(&settings);
    assert_eq!(EngineOptions::split(&format!("engine{options}")).1, options);
    let mut has_moved = false;
    for protocol in [Protocol::Text, Protocol::Uci, Protocol::Gtp] {
        let whole = heard(protocol, &options, output, usize::MAX);
        assert_eq!(heard(protocol, &options, output, 3), whole);
        has_moved |= whole.iter().flatten().any(|it| it.0.ends_with("e4"));
    }
    has_moved
}
