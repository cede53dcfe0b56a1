//! Arithmetic on rows of numbers.

#[inline]
pub fn add<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], factor: f32) {
    let terms = *terms;
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

/// In sixteen running sums, which the compiler may keep in one vector. Inlined, it would rather
/// gather across the units, which is several times slower.
#[inline(never)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|at| sums[at] += a[at] * b[at]);
    }
    let halves: [f32; 8] = std::array::from_fn(|at| sums[at] + sums[at + 8]);
    let [a, b, c, d] = std::array::from_fn(|at| halves[at] + halves[at + 4]);
    (a + c) + (b + d)
}

/// No gradient passes back through a unit that was rectified to nothing.
#[inline]
pub fn gate(gradients: &mut [f32], values: &[f32]) {
    for (gradient, value) in gradients.iter_mut().zip(values) {
        *gradient = if *value > 0.0 { *gradient } else { 0.0 };
    }
}
