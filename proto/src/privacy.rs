//! Who owns a bot, and what in a record is kept from whom: a bot's logs, and a game's secrets.

use crate::v1::{Fault, Forfeit, Game, Identity, Record, RecordedMove, Role};

/// How much the reader of a redacted record may see of one seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeatAccess {
    /// What the other seats saw.
    Public,
    /// That and its bot's logs, for the bot's owner.
    Logs,
    /// Everything, for the person who is playing it.
    Player,
}

impl Identity {
    /// Whether what belongs to `owner` is this caller's. Everything is an admin's.
    pub fn owns(&self, owner: &str) -> bool {
        self.role() == Role::Admin || self.role() == Role::Entrant && self.name == owner
    }
}

impl RecordedMove {
    /// Removes what the bot logged, thought, was sent and wrote. Of a fault, only its kind stays.
    pub fn hide_logs(&mut self) {
        self.log.clear();
        self.values.clear();
        if let Some(forfeit) = &mut self.forfeit {
            let fault = Some(Fault::new(forfeit.kind(), ""));
            *forfeit = Forfeit { fault, ..Forfeit::default() };
        }
    }
}

impl Record {
    /// Removes what would give away `game`'s secrets: the seed, the secret options, and whatever of
    /// each seat's moves, notes and logs is beyond the `access` that the reader has to that seat.
    pub fn redact_secrets(&mut self, game: &Game, access: impl Fn(u32) -> SeatAccess) {
        self.seed = 0;
        game.hide_secret_options(&mut self.options);
        for made in self.moves.iter_mut().chain(&mut self.failed_probes) {
            if access(made.seat) != SeatAccess::Player {
                made.r#move = made.public().into();
                made.note.clear();
                made.unreadable = false;
            }
        }
        self.hide_logs(|seat| access(seat) != SeatAccess::Public);
    }

    /// Removes the logs, evidence, warnings and parameters of every seat but those that are shown.
    pub fn hide_logs(&mut self, is_shown: impl Fn(u32) -> bool) {
        let all = self.moves.iter_mut().chain(&mut self.failed_probes);
        all.filter(|made| !is_shown(made.seat)).for_each(RecordedMove::hide_logs);
        self.warnings.retain(|warning| is_shown(warning.seat));
        let hidden = (0..).zip(&mut self.parameters).filter(|(seat, _)| !is_shown(*seat));
        hidden.for_each(|(_, parameters)| parameters.values.clear());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::{FaultKind, GameOption, Warning};

    #[test]
    fn a_redacted_record_holds_only_what_its_reader_may_see() {
        let made = |seat| RecordedMove {
            seat,
            r#move: "private move".into(),
            public_move: "pass".into(),
            note: "private note".into(),
            unreadable: true,
            log: "logged".into(),
            values: [("pv".into(), "logged".into())].into(),
            forfeit: Some(Forfeit {
                fault: Some(Fault::new(FaultKind::Timeout, "logged")),
                request: "logged".into(),
                output: "logged".into(),
            }),
            ..RecordedMove::default()
        };
        let whole = Record {
            seed: 7,
            options: [("Rule", "secret"), ("size", "9")].map(|(a, b)| (a.into(), b.into())).into(),
            moves: vec![made(0), made(1)],
            failed_probes: vec![made(1)],
            warnings: vec![Warning { seat: 1, message: "logged".into() }],
            ..Record::default()
        };
        let rule = GameOption { name: "rule".into(), secret: true, ..Default::default() };
        let game = Game { options: vec![rule], ..Game::default() };
        let shown = |access| {
            let mut record = whole.clone();
            record.redact_secrets(&game, |seat| [SeatAccess::Public, access][seat as usize]);
            assert_eq!((record.seed, record.options.len()), (0, 1));
            assert_eq!(record.moves[0].r#move, "pass");
            let text = format!("{record:?}");
            ["secret", "private", "unreadable: true", "logged"].map(|it| text.matches(it).count())
        };
        assert_eq!(shown(SeatAccess::Public), [0, 0, 0, 0]);
        assert_eq!(shown(SeatAccess::Logs), [0, 0, 0, 11]);
        assert_eq!(shown(SeatAccess::Player), [0, 4, 2, 11]);
    }
}
