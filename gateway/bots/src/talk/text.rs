//! `text:`: the bot is sent the game's own lines, and answers with one.

use agon_proto::v1::{Fault, Turn};

use super::{Answer, Talk, Unaskable, bad_output, next_line, program_view};

#[derive(Default)]
pub struct Text {
    has_begun: bool,
}

impl Talk for Text {
    fn request(&mut self, turn: &mut Turn) -> Result<String, Unaskable> {
        let view = program_view(turn).filter(|view| !view.text.is_empty());
        let view = view
            .ok_or(Unaskable::Unsuited("a text: bot plays only a game program that has `text`"))?;
        let start =
            if std::mem::replace(&mut self.has_begun, true) { &[][..] } else { &view.text_start };
        Ok([start, &view.text].concat().join("\n"))
    }

    fn answer(&mut self, turn: &Turn, output: &[u8], from: &mut usize) -> Option<Answer> {
        let line = std::iter::from_fn(|| next_line(output, from)).find(|line| !line.is_empty())?;
        // Many contests let a message follow the move.
        let mut heads = [line.len()]
            .into_iter()
            .chain(line.rmatch_indices(' ').map(|(at, _)| at))
            .map(|end| &line[..end]);
        let legal = match turn.legal_moves_are_examples {
            true => None,
            false => heads.find_map(|head| agon_proto::legal_move(&turn.legal_moves, head)),
        };
        let r#move = Ok(legal.unwrap_or(&line).clone());
        Some(Answer { r#move, values: Default::default(), place: 0..*from })
    }

    fn no_answer(&self, _: &Turn, _: &[u8]) -> Fault {
        bad_output("it printed no line")
    }

    fn timeout_hint(&self, has_written: bool) -> &'static str {
        match has_written {
            true => "its answer must end with a line end",
            false => {
                "a text: program must flush stdout after each answer, and read no more lines than it is sent"
            }
        }
    }
}
