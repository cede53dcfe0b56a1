//! Arithmetic on 64 bytes of whole numbers at once, in plain Rust and with each set of vector
//! instructions. All give the same results.

use std::array::from_fn;

/// How many numbers of 16 bits a vector holds.
pub(super) const WIDTH: usize = 32;

/// A vector in memory.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Stored(pub [i16; WIDTH]);

/// A vector as 32 short numbers or 16 long ones. Sums wrap.
pub(super) trait Vector: Copy {
    fn load(stored: &Stored) -> Self;
    fn from_bytes(numbers: &[i8; WIDTH]) -> Self;
    fn from_long(numbers: [i32; WIDTH / 2]) -> Self;
    fn to_long(self) -> [i32; WIDTH / 2];
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// With 0 in the place of each negative short number.
    fn rectified(self) -> Self;
    /// Adds to each long number the products of the two short ones in its place.
    fn plus_products(self, a: Self, b: Self) -> Self;

    #[inline(always)]
    fn zero() -> Self {
        Self::from_long([0; _])
    }
}

/// A computation that can be done with any kind of vector.
pub(super) trait Kernel {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}

/// Instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug)]
enum Set {
    Plain,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// Each set that can be used here, the fastest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let vectors = x86::available();
        #[cfg(not(target_arch = "x86_64"))]
        let vectors = [];
        vectors.into_iter().chain([Set::Plain]).map(Self).collect()
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Set::Plain => plainly(kernel),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `available` has found the processor to have what the function needs.
            Set::Avx2 => unsafe { x86::with_avx2(kernel) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Set::Avx512 => unsafe { x86::with_avx512(kernel) },
        }
    }
}

#[inline(never)]
fn plainly<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<[i16; WIDTH]>()
}

impl Vector for [i16; WIDTH] {
    #[inline(always)]
    fn load(stored: &Stored) -> Self {
        stored.0
    }

    #[inline(always)]
    fn from_bytes(numbers: &[i8; WIDTH]) -> Self {
        from_fn(|at| numbers[at].into())
    }

    #[inline(always)]
    fn from_long(numbers: [i32; WIDTH / 2]) -> Self {
        from_fn(|at| (numbers[at / 2] >> (at % 2 * 16)) as i16)
    }

    #[inline(always)]
    fn to_long(self) -> [i32; WIDTH / 2] {
        from_fn(|at| i32::from(self[2 * at + 1]) << 16 | i32::from(self[2 * at].cast_unsigned()))
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        from_fn(|at| self[at].wrapping_add(other[at]))
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        from_fn(|at| self[at].wrapping_sub(other[at]))
    }

    #[inline(always)]
    fn rectified(self) -> Self {
        from_fn(|at| self[at].max(0))
    }

    #[inline(always)]
    fn plus_products(self, a: Self, b: Self) -> Self {
        let (sums, product) = (self.to_long(), |at: usize| i32::from(a[at]) * i32::from(b[at]));
        Self::from_long(from_fn(|at| {
            sums[at].wrapping_add(product(2 * at).wrapping_add(product(2 * at + 1)))
        }))
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Kernel, Set, Stored, Vector, WIDTH};

    pub(super) fn available() -> Vec<Set> {
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        let has_avx512 = has_avx2
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        [has_avx512.then_some(Set::Avx512), has_avx2.then_some(Set::Avx2)]
            .into_iter()
            .flatten()
            .collect()
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub(super) fn with_avx2<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx2>()
    }

    #[target_feature(enable = "avx512bw,avx512vnni,bmi1,bmi2,popcnt")]
    pub(super) fn with_avx512<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx512>()
    }

    /// Makes a kind of vector from the instructions for its registers.
    macro_rules! vector {
        ($name:ident, $register:ty, $half:ty, $widen:ident, $add:ident, $subtract:ident, $max:ident, $add_products:expr) => {
            /// Only the function with its instructions names it.
            #[derive(Clone, Copy)]
            struct $name([$register; 64 / size_of::<$register>()]);

            impl Vector for $name {
                #[inline(always)]
                fn load(stored: &Stored) -> Self {
                    // SAFETY: both are 64 bytes of whole numbers.
                    unsafe { transmute::<Stored, Self>(*stored) }
                }

                #[inline(always)]
                fn from_bytes(numbers: &[i8; WIDTH]) -> Self {
                    type Halves = [$half; WIDTH / size_of::<$half>()];
                    // SAFETY: both are 32 bytes of whole numbers.
                    let halves = unsafe { transmute::<[i8; WIDTH], Halves>(*numbers) };
                    let mut vector = Self::zero();
                    for (register, half) in vector.0.iter_mut().zip(halves) {
                        // SAFETY: the type is used only where the processor has its instructions.
                        *register = unsafe { $widen(half) };
                    }
                    vector
                }

                #[inline(always)]
                fn from_long(numbers: [i32; WIDTH / 2]) -> Self {
                    // SAFETY: both are 64 bytes of whole numbers.
                    unsafe { transmute::<[i32; WIDTH / 2], Self>(numbers) }
                }

                #[inline(always)]
                fn to_long(self) -> [i32; WIDTH / 2] {
                    // SAFETY: as above.
                    unsafe { transmute::<Self, [i32; WIDTH / 2]>(self) }
                }

                #[inline(always)]
                fn plus(mut self, other: Self) -> Self {
                    for at in 0..self.0.len() {
                        // SAFETY: the type is used only where the processor has its instructions.
                        self.0[at] = unsafe { $add(self.0[at], other.0[at]) };
                    }
                    self
                }

                #[inline(always)]
                fn minus(mut self, other: Self) -> Self {
                    for at in 0..self.0.len() {
                        // SAFETY: as above.
                        self.0[at] = unsafe { $subtract(self.0[at], other.0[at]) };
                    }
                    self
                }

                #[inline(always)]
                fn rectified(mut self) -> Self {
                    for at in 0..self.0.len() {
                        // SAFETY: as above.
                        self.0[at] = unsafe { $max(self.0[at], Self::zero().0[at]) };
                    }
                    self
                }

                #[inline(always)]
                fn plus_products(mut self, a: Self, b: Self) -> Self {
                    for at in 0..self.0.len() {
                        // SAFETY: as above.
                        self.0[at] = unsafe { $add_products(self.0[at], a.0[at], b.0[at]) };
                    }
                    self
                }
            }
        };
    }

    vector!(
        Avx2,
        __m256i,
        __m128i,
        _mm256_cvtepi8_epi16,
        _mm256_add_epi16,
        _mm256_sub_epi16,
        _mm256_max_epi16,
        add_products
    );
    vector!(
        Avx512,
        __m512i,
        __m256i,
        _mm512_cvtepi8_epi16,
        _mm512_add_epi16,
        _mm512_sub_epi16,
        _mm512_max_epi16,
        _mm512_dpwssd_epi32
    );

    #[inline]
    #[target_feature(enable = "avx2")]
    fn add_products(sums: __m256i, a: __m256i, b: __m256i) -> __m256i {
        _mm256_add_epi32(sums, _mm256_madd_epi16(a, b))
    }
}
