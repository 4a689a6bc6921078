//! Arithmetic on sixteen numbers at once, with the same bits on every instruction set.
//!
//! The width is fixed and only correctly rounded operations are used: no fused multiply-add and
//! no approximate reciprocal. Everything here must be inlined into a `Simd::vectorize` call.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

pub const LANES: usize = 16;
/// Entries of a [`Table`].
pub const TABLE: usize = 2 * LANES;

pub type Vector<S> = f32x16<S>;
pub type Indices<S> = i32x16<S>;
pub type Mask<S> = mask32x16<S>;
pub type Table<S> = [Vector<S>; 2];

/// A vector at rest, for code that does not depend on the instruction set.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    /// Packs values into blocks, padding the last with zeros.
    pub fn pack(values: impl IntoIterator<Item = f32>) -> Vec<Self> {
        let mut blocks = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            blocks.resize(index / LANES + 1, Self::default());
            blocks[index / LANES].0[index % LANES] = value;
        }
        blocks
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Vector<S> {
    Vector::splat(simd, value)
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn lanes<S: Simd>(simd: S, bits: u16) -> Mask<S> {
    Mask::from_bitmask(simd, bits.into())
}

/// `values` in the lanes of `mask`, and zero elsewhere.
#[inline(always)]
pub fn keep<S: Simd>(mask: Mask<S>, values: Vector<S>) -> Vector<S> {
    mask.select(values, splat(values.simd, 0.0))
}

/// The exponential, with its argument held to ±40 so that no product of two overflows.
#[inline(always)]
pub fn exp<S: Simd>(x: Vector<S>) -> Vector<S> {
    // Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
    let x = x.max(-40.0).min(40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    // Taylor's series in pairs of terms, which keeps the chain of dependencies short.
    let square = rest * rest;
    let high = (rest * (1.0 / 120.0) + 1.0 / 24.0) + square * (1.0 / 720.0);
    let series = (rest + 1.0) + square * ((rest * (1.0 / 6.0) + 0.5) + square * high);
    (series.bitcast::<Indices<S>>() + (shifted.bitcast::<Indices<S>>() << 23)).bitcast()
}

/// The natural logarithm of positive, normal numbers.
#[inline(always)]
pub fn ln<S: Simd>(x: Vector<S>) -> Vector<S> {
    let bits: Indices<S> = x.bitcast();
    let power = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: Vector<S> = (bits - (power << 23)).bitcast();
    // ln m = 2 atanh((m − 1) / (m + 1)), and m is within a factor √2 of 1.
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = (square * (2.0 / 3.0) + 2.0) + square * square * (square * (2.0 / 7.0) + 0.4);
    power.to_float::<Vector<S>>() * std::f32::consts::LN_2 + ratio * series
}

/// Lane `i` holds the sum of lanes `0..=i`.
#[inline(always)]
pub fn running_sum<S: Simd>(x: Vector<S>) -> Vector<S> {
    let x = x + x.shift_elements_right::<1>(0.0);
    let x = x + x.shift_elements_right::<2>(0.0);
    let x = x + x.shift_elements_right::<4>(0.0);
    x + x.shift_elements_right::<8>(0.0)
}

#[inline(always)]
pub fn widen<S: Simd>(simd: S, bytes: &[u8; LANES]) -> Indices<S> {
    let mut indices = [0; LANES];
    for lane in 0..LANES {
        indices[lane] = i32::from(bytes[lane]);
    }
    Indices::load_array(simd, indices)
}

/// The table's entries at `indices`, which are taken modulo [`TABLE`].
#[inline(always)]
pub fn look_up<S: Simd>(table: Table<S>, indices: Indices<S>) -> Vector<S> {
    let simd = indices.simd;
    // The library's portable shuffles work on bytes, which takes AVX2 several times as long.
    #[cfg(target_arch = "x86_64")]
    {
        if let Some(avx512) = simd.level().as_avx512() {
            let found = x86::look_up_512(avx512, table[0].into(), table[1].into(), indices.into());
            return found.simd_into(simd);
        }
        if let Some(avx2) = simd.level().as_avx2() {
            let (first, second) = (table[0].split(), table[1].split());
            let table = [first.0.into(), first.1.into(), second.0.into(), second.1.into()];
            let (low, high) = indices.split();
            let low = x86::look_up_256(avx2, table, low.into()).simd_into(simd);
            let high = x86::look_up_256(avx2, table, high.into()).simd_into(simd);
            return simd.combine_f32x8(low, high);
        }
    }
    let mut found = [0.0; LANES];
    for lane in 0..LANES {
        let index = indices[lane] as usize % TABLE;
        found[lane] = table[index / LANES][index % LANES];
    }
    Vector::load_array(simd, found)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn look_up_512(avx512: Avx512, low: __m512, high: __m512, indices: __m512i) -> __m512 {
            _mm512_permutex2var_ps(low, indices, high)
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn look_up_256(avx2: Avx2, table: [__m256; 4], indices: __m256i) -> __m256 {
            // A blend reads the sign, so bits 3 and 4 of the index are moved there.
            let odd_quarter = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(indices));
            let upper_half = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(indices));
            let first = _mm256_permutevar8x32_ps(table[0], indices);
            let second = _mm256_permutevar8x32_ps(table[1], indices);
            let third = _mm256_permutevar8x32_ps(table[2], indices);
            let fourth = _mm256_permutevar8x32_ps(table[3], indices);
            let low = _mm256_blendv_ps(first, second, odd_quarter);
            _mm256_blendv_ps(low, _mm256_blendv_ps(third, fourth, odd_quarter), upper_half)
        }
    );
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn exp_and_ln_are_accurate_to_single_precision() {
        for step in -390..390 {
            let x = step as f32 / 10.0 + 0.013;
            let exact = libm::exp(x.into());
            let (power, logarithm) = dispatch!(Level::new(), simd => {
                (exp(splat(simd, x))[0], ln(splat(simd, exact as f32))[0])
            });
            assert!((f64::from(power) / exact - 1.0).abs() < 5e-7, "exp({x}) = {power}");
            assert!((logarithm - x).abs() < 3e-7 * x.abs().max(1.0), "ln gave {logarithm} for {x}");
        }
    }
}
