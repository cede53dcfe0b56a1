//! Bounds what a record keeps of the bots' own values, so that no bot can make it too large to report.

use agon_proto::values::{self, Values};

/// What a match's values may take. The seats have equal shares.
const MATCH_BYTES: usize = 1 << 20;
/// What a value counts for besides its text. It also bounds their number.
const ENTRY_BYTES: usize = 12;
const SPENT: &str = "its values take more than its share of the 1 MiB that a game keeps, so those of \
    its later moves are not kept";

/// The bytes that one seat's values may still take.
#[derive(Clone, Debug)]
pub struct ValueBudget(usize);

impl ValueBudget {
    pub fn for_one_of(seats: usize) -> Self {
        Self(MATCH_BYTES / seats.max(1))
    }

    /// Drops those of a move's values that cannot be kept, and gives a warning if there were any.
    pub fn admit(&mut self, values: &mut Values) -> Option<String> {
        let warning = values::trim(values);
        let bytes = values.iter().map(|(name, value)| name.len() + value.len() + ENTRY_BYTES).sum();
        let fits = bytes <= self.0;
        self.0 = self.0.saturating_sub(bytes);
        if fits {
            return warning;
        }
        values.clear();
        Some(SPENT.into())
    }
}
