//! The limits of `docs/limits.md`. Each test takes its figures from that page, so that the page
//! cannot drift from the code.

mod archives;
mod calls;
mod commands;
mod corrections;
mod edge;
mod gate;
mod ladders;
mod league;
mod logs;
mod outcomes;
mod pages;
mod programs;
mod results;
mod searches;
mod season;
mod server;
mod shares;
mod shown;
mod stated;
mod tuning;
mod uploads;
mod visitors;
mod waits;

use self::stated::{Figure, Stated};
use crate::harness::Run;

/// Success, or the words of a refusal.
type Tried = Result<(), String>;

/// A row of the page, words that its refusal must hold, and how to ask for so much. Sizes are in
/// bytes, and times in milliseconds.
type Trial<'a> = (&'a str, &'a str, &'a dyn Fn(usize) -> Tried);

/// Checks that each limit's own value works, and that the next is refused with the cause and the
/// limit. A range is tried at both ends.
#[track_caller]
fn each_holds(trials: &[Trial]) {
    let mut faults = Vec::new();
    for (name, cause, attempt) in trials {
        for (Figure { value, spelling }, past) in Stated::named(name).edges() {
            if let Err(refusal) = attempt(value) {
                faults.push(format!("{name}: {value} is refused: {refusal:.400}"));
            }
            match attempt(past) {
                Ok(()) => faults.push(format!("{name}: {past} is accepted")),
                Err(words) if words.contains(cause) && names(&words, value, &spelling) => {}
                Err(words) => {
                    faults
                        .push(format!("{name}: wanted {cause:?} and {spelling} in: {words:.400}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Whether a message gives a figure, as a bare number or with its unit.
fn names(message: &str, value: usize, spelling: &str) -> bool {
    let bare = |text: &str| text.replace("a minute", "1 min").replace(".0 ", "").replace(' ', "");
    let (message, is_digit) = (bare(message), |it: char| it.is_ascii_digit());
    [value.to_string(), bare(spelling)].iter().any(|figure| {
        message.match_indices(figure).any(|(at, _)| {
            !message[..at].ends_with(is_digit)
                && !message[at + figure.len()..].starts_with(is_digit)
        })
    })
}

/// A command is refused with the status of wrong input.
fn ran(run: Run) -> Tried {
    match run.status {
        Some(0) => Ok(()),
        status => Err(format!("status {status:?}: {}", run.stderr)).inspect_err(|words| {
            assert_eq!(status, Some(2), "{words}");
        }),
    }
}

/// Waits for a call. Its refusal begins with the code, such as `InvalidArgument: `.
fn called<T>(call: impl Future<Output = Result<T, tonic::Status>>) -> Tried {
    wait(call).map(drop).map_err(|status| format!("{:?}: {}", status.code(), status.message()))
}

/// Waits for a future, from the thread of a test whose runtime has others.
fn wait<T>(future: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(future))
}

/// `text` and then spaces, in `length` bytes.
fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}

/// So many legal moves of Zener, which go round in a circle.
fn zener_moves(count: usize) -> Vec<String> {
    let circle = "circle-n circle-s plus-s plus-n circle-s circle-n plus-n plus-s";
    circle.split(' ').cycle().take(count).map(String::from).collect()
}
