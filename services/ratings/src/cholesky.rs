//! Symmetric matrices, and solving with them for several vectors at once.
//!
//! A row is kept from the diagonal to its last entry that is not 0, and factoring from the last row
//! up lengthens none. A ladder's version meets only those entered before it retired, so its row is
//! short, however long the ladder's history. Sums are in a fixed order, so results do not depend on
//! the processor.

/// How many vectors are worked on together.
pub(crate) const LANES: usize = 16;

/// One entry of each of those vectors.
pub(crate) type Lanes = [f64; LANES];

fn dot(row: &[f64], vectors: &[Lanes]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (weight, entries) in row.iter().zip(vectors) {
        for lane in 0..LANES {
            sums[lane] += weight * entries[lane];
        }
    }
    sums
}

/// A symmetric matrix.
pub(crate) struct Symmetric {
    /// Each begins with its entry on the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Symmetric {
    pub fn zero(size: usize) -> Self {
        Self { rows: vec![vec![0.0]; size] }
    }

    pub fn add(&mut self, a: usize, b: usize, value: f64) {
        *grown_to(&mut self.rows[a.min(b)], a.abs_diff(b)) += value;
    }

    /// Adds `weight * (x[a] - x[b])²` to the quadratic form.
    pub fn link(&mut self, a: usize, b: usize, weight: f64) {
        self.add(a, a, weight);
        self.add(b, b, weight);
        self.add(a, b, -weight);
    }

    /// `xᵀ M x` for each vector `x`.
    pub fn quadratic_form(&self, vectors: &[Lanes]) -> Lanes {
        let mut sums = [0.0; LANES];
        for (index, (row, entries)) in self.rows.iter().zip(vectors).enumerate() {
            let products = dot(&row[1..], &vectors[index + 1..]);
            for lane in 0..LANES {
                sums[lane] += entries[lane] * (2.0 * products[lane] + row[0] * entries[lane]);
            }
        }
        sums
    }

    /// Factors a positive definite matrix, in its own memory.
    pub fn factor(mut self) -> Cholesky {
        for end in (1..=self.rows.len()).rev().step_by(LANES) {
            let (above, done) = self.rows.split_at_mut(end);
            let block = &mut above[end.saturating_sub(LANES)..];
            // The block's entries in the columns of the rows that are done, a row in each lane.
            let mut vectors: Vec<Lanes> = Vec::new();
            for (lane, row) in block.iter().rev().enumerate() {
                for (column, entry) in row.iter().skip(lane + 1).enumerate() {
                    grown_to(&mut vectors, column)[lane] = *entry;
                }
            }
            substitute_backward(done, &mut vectors);
            for (lane, index) in (0..block.len()).rev().enumerate() {
                let (rest, below) = block.split_at_mut(index + 1);
                let entries = rest[index].iter_mut().skip(lane + 1);
                entries.zip(&vectors).for_each(|(entry, solved)| *entry = solved[lane]);
                finish_row(&mut rest[index], below);
            }
        }
        Cholesky { rows: self.rows }
    }
}

/// An entry of a row that is 0 past its end.
pub(crate) fn grown_to<T: Clone + Default>(row: &mut Vec<T>, index: usize) -> &mut T {
    if row.len() <= index {
        row.resize(index + 1, T::default());
    }
    &mut row[index]
}

/// Factors the entries of `row` that lie over the finished rows `below`, and then its diagonal.
fn finish_row(row: &mut [f64], below: &[Vec<f64>]) {
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for (column, other) in (1..row.len()).zip(below).rev() {
        row[column] = (row[column] - product(&row[column + 1..], &other[1..])) / other[0];
    }
    // Rounding can take a pivot that should be tiny to 0 or below.
    let floor = (row[0] * f64::EPSILON).max(f64::MIN_POSITIVE);
    row[0] = (row[0] - product(&row[1..], &row[1..])).max(floor).sqrt();
}

/// Divides by an upper triangle vectors whose entries past their end are 0.
fn substitute_backward(rows: &[Vec<f64>], vectors: &mut [Lanes]) {
    for (index, row) in rows[..vectors.len()].iter().enumerate().rev() {
        let known = dot(&row[1..], &vectors[index + 1..]);
        for (entry, known) in vectors[index].iter_mut().zip(known) {
            *entry = (*entry - known) / row[0];
        }
    }
}

/// The upper triangle `U` for which a matrix is `U Uᵀ`.
pub(crate) struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Multiplies `vectors` by the inverse of the matrix.
    pub fn solve(&self, vectors: &mut [Lanes]) {
        let end = vectors.iter().rposition(|entries| *entries != [0.0; LANES]);
        substitute_backward(&self.rows, &mut vectors[..end.map_or(0, |last| last + 1)]);
        for (index, row) in self.rows.iter().enumerate() {
            let solved = vectors[index].map(|entry| entry / row[0]);
            vectors[index] = solved;
            for (weight, entries) in row[1..].iter().zip(&mut vectors[index + 1..]) {
                for lane in 0..LANES {
                    entries[lane] -= weight * solved[lane];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether solving undoes multiplying, where the row `a` has entries for `reach(a)` columns.
    fn solves(size: usize, reach: impl Fn(usize) -> usize) -> bool {
        let is_kept = |a: usize, b: usize| a.abs_diff(b) <= reach(a.min(b));
        let entry = |a: usize, b: usize| if a == b { 60.0 } else { ((a * b + a + b) as f64).sin() };
        let wanted = |index: usize, lane: usize| ((index * LANES + lane) as f64).cos();
        let mut matrix = Symmetric::zero(size);
        for a in 0..size {
            (0..=a).filter(|b| is_kept(a, *b)).for_each(|b| matrix.add(a, b, entry(a, b)));
        }
        let product = |a, lane| {
            (0..size).filter(|b| is_kept(a, *b)).map(|b| entry(a, b) * wanted(b, lane)).sum()
        };
        let mut vectors: Vec<Lanes> =
            (0..size).map(|a| std::array::from_fn(|lane| product(a, lane))).collect();
        matrix.factor().solve(&mut vectors);
        (0..size).all(|a| (0..LANES).all(|lane| (vectors[a][lane] - wanted(a, lane)).abs() < 1e-12))
    }

    #[test]
    fn solving_undoes_multiplying_at_sizes_round_the_blocks_with_rows_of_any_length() {
        for size in [1, 2, 15, 16, 17, 33, 50] {
            assert!(solves(size, |_| size), "{size}, full");
            assert!(solves(size, |_| 0), "{size}, diagonal");
            assert!(solves(size, |row| row * row * 7 % 41), "{size}, ragged");
        }
    }
}
