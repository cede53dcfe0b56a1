//! Games of the engine against itself, and the lessons in them.

use std::ops::ControlFlow::{Break, Continue};

use agon_games::zener::{Position, Rules};
use agon_solver::games::zener::evaluation::network::{Network, ONE};
use agon_solver::games::zener::{
    Board, DECIDED, Limit, MatchHistory, RootSearch, SearchTask, Step, members,
};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const MAX_MOVES: usize = 240;
const MAX_OPENING: usize = 16;
/// One later move in this many is random, so that the network sees what bad moves lead to.
const SLIP: u32 = 24;
/// How much of a position's target comes from the next one's, and not from its own search.
const FORESIGHT: f32 = 0.8;
/// The end of a game in the file.
const END: u8 = 0xff;
/// With a larger lead or deficit, it hardly matters which step is best.
const CONTESTED: i32 = 1200;

/// A position, and the result that its side to move should expect, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Lesson {
    pub board: Board,
    pub target: f32,
    /// The search's choice, if it had one that mattered.
    pub best: Option<Step>,
}

impl Lesson {
    /// The same with west and east exchanged.
    pub fn mirrored(self) -> Self {
        let best = self.best.map(|step| if step % 4 < 2 { step ^ 1 } else { step });
        Self { board: self.board.mirrored(), best, ..self }
    }
}

fn start() -> Board {
    Board::new(&Position::start(Rules::Published))
}

/// Plays a game. It is written as four bytes a move (the step, and the search's choice and score
/// before it), and then four that begin with `END`.
pub fn play(network: &Network, nodes: u64, random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut root_search = RootSearch::new(network, 128 * nodes as usize);
    let (mut board, mut history, mut game) = (start(), MatchHistory::new(2), Vec::new());
    let opening = random.random_range(2..=MAX_OPENING);
    for number in 0..MAX_MOVES {
        let mut steps: Vec<Step> = members(board.steps()).collect();
        if steps.is_empty() || history.visit(&board) {
            break;
        }
        steps.shuffle(random);
        // The last round is finished, unless that takes very long.
        let task = SearchTask::new(&board, &steps, &history, Limit::nodes(8 * nodes));
        let result = root_search
            .search(task, &mut |it| if it.nodes < nodes { Continue(0) } else { Break(0) });
        let (best, score) = (result.best(), result.lines[0].score);
        let slips = number < opening || random.random_ratio(1, SLIP);
        let step = if slips { steps[0] } else { best };
        game.extend([step, best]);
        game.extend((score as i16).to_le_bytes());
        if board.is_escape(step) {
            break;
        }
        board = board.after(step);
    }
    game.extend([END; 4]);
    game
}

/// The lessons of some games. A target blends the scores from there on, up to a random move.
pub fn lessons(games: &[u8]) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    for game in games.as_chunks::<4>().0.split(|entry| entry[0] == END) {
        let (mut board, mut seen) = (start(), Vec::new());
        for [step, best, score @ ..] in game {
            let (step, best) = (step % 32, best % 32);
            seen.push((board, i32::from(i16::from_le_bytes(*score)), best, step != best));
            if (board.steps() & !board.escapes()) >> step & 1 == 0 {
                break;
            }
            board = board.after(step);
        }
        let mut later = None;
        for (board, score, best, slipped) in seen.into_iter().rev() {
            let own = 1.0 / (1.0 + (-score as f32 / ONE as f32).exp());
            let target = match later.filter(|_| !slipped && score.abs() < DECIDED) {
                Some((side, next)) if side == board.side() => own + FORESIGHT * (next - own),
                Some((_, next)) => own + FORESIGHT * (1.0 - next - own),
                None => own,
            };
            later = Some((board.side(), target));
            let steps = board.parries(board.steps());
            let matters = score.abs() < CONTESTED && steps >> best & 1 == 1 && steps != 1 << best;
            lessons.push(Lesson { board, target, best: matters.then_some(best) });
        }
    }
    lessons
}
