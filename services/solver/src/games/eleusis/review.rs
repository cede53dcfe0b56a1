//! Grades each move of a match against what a [`Scientist`] would have done that saw only the board
//! and the public options.

use agon_games::eleusis::{
    ACCEPTED_COST, Card, Ending, Game, Move, Options, REJECTED_COST, RULE_POINTS, Rule,
    Status as Progress, TruthTable,
};
use agon_proto::FORFEIT;
use agon_proto::v1::{Grade, GradedMove, Record};
use agon_runtime::status;
use tonic::Result;

use super::engine::{bits, difficulty, think};
use super::{Prior, Scientist, Situation};
use crate::analysis::{INACCURACY, Review, ReviewTask, bad_move, grade};

/// What a bit that a card could have taught is taken to be worth, in points.
const POINTS_A_BIT: f64 = 2.0;
/// The chance that is given to a verdict which no rule in mind foresaw.
const UNFORESEEN: f64 = 1.0 / 1024.0;

pub(super) fn review(task: &mut ReviewTask) -> Result<Review> {
    let record = task.record;
    let mut game = deal(record).map_err(|cause| status::invalid("record.options", cause))?;
    let prior = Prior::built_in().told(difficulty(record.options.get("difficulty")));
    let scientist = Scientist::with_prior(prior, 0);
    let mut reviewer = Reviewer { scientist, secret: game.secret().table(), agreement: 0.0 };
    reviewer.study(&game, task)?;
    let (mut moves, mut known_after) = (Vec::new(), reviewer.knows().then_some(0));

    for (index, recorded) in record.moves.iter().enumerate() {
        let (mut graded, before) = (task.begin_move(index), game.clone());
        if recorded.seat as usize != game.turn() {
            return Err(bad_move(index, format_args!("seat {} is not to move", recorded.seat)));
        }
        if recorded.r#move == FORFEIT {
            game.forfeit().map_err(|cause| bad_move(index, cause))?;
            graded.loss = 1.0;
        } else {
            let made: Move = recorded.r#move.parse().map_err(|cause| bad_move(index, cause))?;
            game.try_play(&made).map_err(|cause| bad_move(index, cause))?;
            let (points, better) = match made {
                Move::Play(card) => reviewer.card(&before, card, &mut graded),
                Move::Stop => reviewer.stop(&before, &mut graded),
                Move::State(text) => reviewer.statement(&text, &mut graded),
            };
            if task.was_chosen(index) {
                graded.set_grade(Grade::Best);
                if points > 0.0 {
                    (graded.loss, graded.better) =
                        ((points * INACCURACY).min(1.0), better.to_string());
                    graded.set_grade(grade(graded.loss));
                }
            }
        }
        if game.board() != before.board() {
            reviewer.study(&game, task)?;
        }
        known_after = known_after.or(Some(graded.number)).filter(|_| reviewer.knows());
        moves.push(GradedMove { evaluation: reviewer.agreement, ..graded });
    }
    Ok(Review { moves, level_until: 0, known_after })
}

/// The game before its first move. A record has every option, in its usual spelling.
fn deal(record: &Record) -> Result<Game, String> {
    let option = |name: &str| record.options.get(name).ok_or(format!("the record has no {name}"));
    let number = |name| option(name)?.parse().map_err(|_| format!("{name} is not a number"));
    let secret = Rule::parse(option("rule")?).map_err(|error| error.to_string())?;
    let ending = if option("ending")? == "each" { Ending::Each } else { Ending::First };
    let terms =
        Options { free_cards: number("free_cards")?, max_rounds: number("max_rounds")?, ending };
    Game::deal(secret, terms, record.players.len(), record.seed).map_err(|error| error.to_string())
}

/// A scientist, and the secret that its conclusions are held against. Each method that judges a
/// move gives the points that it cost, and the scientist's own choice.
struct Reviewer {
    scientist: Scientist,
    secret: TruthTable,
    /// How far its conclusion agrees with the secret.
    agreement: f64,
}

impl Reviewer {
    fn study(&mut self, game: &Game, task: &ReviewTask) -> Result<()> {
        self.scientist.observe(game.board());
        think(&mut self.scientist, &task.budget(task.nodes)?);
        self.agreement = self.agreement_of(&self.scientist.conclusion());
        Ok(())
    }

    fn knows(&self) -> bool {
        self.agreement == 1.0
    }

    fn agreement_of(&self, rule: &Rule) -> f64 {
        rule.table().agreement(&self.secret)
    }

    /// The free cards that the seat to move has left, and the card that the scientist would play.
    fn advice(&mut self, game: &Game) -> (u32, Option<Card>) {
        let seat = &game.seats()[game.turn()];
        let free_cards = game.options().free_cards.saturating_sub(seat.cards_played);
        let alone = game.seats().iter().filter(|it| it.status == Progress::Playing).count() <= 1;
        (free_cards, self.scientist.experiment(&seat.hand, Situation { free_cards, alone }))
    }

    fn expected_bits(&self, card: Card) -> f64 {
        self.scientist.acceptance(card).map_or(0.0, bits)
    }

    fn card(&mut self, game: &Game, card: Card, graded: &mut GradedMove) -> (f64, Move) {
        let accepted = game.secret().accepts(game.board().triple(card));
        let verdict = if accepted { "Accepted" } else { "Rejected" };
        graded.comment = format!("{verdict}.");
        let Some(chance) = self.scientist.acceptance(card) else { return (0.0, Move::Play(card)) };
        let chance = if accepted { chance } else { 1.0 - chance };
        graded.bits = Some(chance.clamp(UNFORESEEN, 1.0).recip().log2());
        graded.comment = format!("{verdict}, which had a chance of {:.0}%.", 100.0 * chance);
        match self.advice(game) {
            (_, Some(best)) => {
                let forgone = self.expected_bits(best) - self.expected_bits(card);
                (POINTS_A_BIT * forgone, Move::Play(best))
            }
            (0, None) => {
                graded.comment += " No card was worth its cost.";
                (f64::from(if accepted { ACCEPTED_COST } else { REJECTED_COST }), Move::Stop)
            }
            (_, None) => (0.0, Move::Stop),
        }
    }

    fn stop(&mut self, game: &Game, graded: &mut GradedMove) -> (f64, Move) {
        let (free_cards, Some(best)) = self.advice(game) else { return (0.0, Move::Stop) };
        // More cards are taken to win back half of what is still in doubt, a point each at most.
        let doubt = 1.0 - self.scientist.expected_agreement().unwrap_or(0.5);
        let points = (f64::from(RULE_POINTS) * doubt / 2.0).min(f64::from(free_cards.max(1)));
        if points >= 1.0 {
            graded.comment = "It stopped while the rule was still in doubt.".into();
        }
        (points, Move::Play(best))
    }

    fn statement(&self, text: &str, graded: &mut GradedMove) -> (f64, Move) {
        let stated = Rule::parse_stated(text).map(|(rule, _)| self.agreement_of(&rule));
        graded.comment = match stated {
            Ok(1.0) => "This is the secret.".into(),
            Ok(agreement) => format!("It agrees with the secret on {:.1}%.", 100.0 * agreement),
            Err(_) => "It cannot be read.".into(),
        };
        let points = f64::from(RULE_POINTS) * (self.agreement - stated.unwrap_or(0.0));
        (points, Move::State(self.scientist.conclusion().to_string()))
    }
}
