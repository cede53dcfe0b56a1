//! A priority queue of steps.

use super::position::board::Step;

/// Steps that come out from the most urgent down. Most are never asked for, so none is sorted.
#[derive(Default)]
pub(super) struct Queue {
    /// Each is an urgency, with a step in its low five bits.
    items: [i32; 20],
    length: usize,
}

impl Queue {
    #[inline]
    pub fn push(&mut self, step: Step, urgency: i32) {
        self.items[self.length] = urgency << 5 | i32::from(step);
        self.length += 1;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Step> {
        let items = &mut self.items[..self.length];
        let (mut most, rest) = items.split_last_mut().map(|(last, rest)| (*last, rest))?;
        for item in rest {
            (*item, most) = (most.min(*item), most.max(*item));
        }
        self.length -= 1;
        Some(most as u8 & 31)
    }
}
