//! Sixteen adjacent columns of one row: the unit in which covariances are computed.

use fearless_simd::{Simd, f64x8};

use crate::dense::{Fused, LANES, WIDE, load, store};

#[derive(Clone, Copy)]
pub(super) struct Strip<S: Simd>(pub [f64x8<S>; 2]);

/// A strip in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Stored(pub [f64; WIDE]);

impl<S: Simd> Strip<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([fearless_simd::SimdBase::splat(simd, value); 2])
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f64], at: usize) -> Self {
        let values = &values[at..at + WIDE];
        Self([load(simd, values, 0), load(simd, values, LANES)])
    }

    #[inline(always)]
    pub fn of(simd: S, stored: &Stored) -> Self {
        Self::load(simd, &stored.0, 0)
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64], at: usize) {
        let values = &mut values[at..at + WIDE];
        store(self.0[0], values, 0);
        store(self.0[1], values, LANES);
    }

    #[inline(always)]
    pub fn add_to(self, values: &mut [f64], at: usize) {
        (self + Self::load(self.0[0].simd, values, at)).store(values, at);
    }

    /// `self * factor + summand`, rounded once.
    #[inline(always)]
    pub fn fused(self, factor: Self, summand: Self) -> Self {
        Self([
            self.0[0].fused(factor.0[0], summand.0[0]),
            self.0[1].fused(factor.0[1], summand.0[1]),
        ])
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        crate::dense::sum(self.0[0] + self.0[1])
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> std::ops::$name for Strip<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }

        impl<S: Simd> std::ops::$name<f64> for Strip<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self([self.0[0].$method(other), self.0[1].$method(other)])
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
