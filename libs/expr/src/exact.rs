//! Arithmetic on numbers as people write them: `0.1 + 0.2` is `0.3`, and `1 / 49 * 49` is `1`.
//!
//! A float is taken for the short fraction or decimal that it is nearest to. The operation is done
//! on those, and rounded once. Where an operand is neither, the floats' own result stands.

use crate::Operator;

/// So few fractions have a smaller numerator times denominator that hardly a float is one by chance.
const SIMPLE: f64 = 1e10;
/// Every decimal with fewer digits than this has a float of its own.
const DIGITS: f64 = 1e15;
/// The greatest power of ten that is a float.
const MAX_PLACES: u32 = 22;

/// A numerator and a denominator.
#[derive(Clone, Copy)]
struct Fraction(i128, i128);

impl Fraction {
    fn of(value: f64) -> Option<Self> {
        let size = Self::simple(value.abs()).or_else(|| Self::decimal(value.abs()))?;
        Some(if value < 0.0 { Self(-size.0, size.1) } else { size })
    }

    /// By the convergents of its continued fraction.
    fn simple(value: f64) -> Option<Self> {
        let (mut before, mut last, mut rest) = ((0.0, 1.0), (1.0, 0.0), value);
        loop {
            let whole = rest.floor();
            (before, last) = (last, (whole * last.0 + before.0, whole * last.1 + before.1));
            if !(0.0..=SIMPLE).contains(&(last.0 * last.1)) {
                return None;
            }
            if last.0 / last.1 == value {
                return Some(Self(last.0 as i128, last.1 as i128));
            }
            rest = 1.0 / (rest - whole);
        }
    }

    fn decimal(value: f64) -> Option<Self> {
        let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0));
        let scaled =
            (0..=MAX_PLACES).zip(scales).map(|(_, scale)| ((value * scale).round(), scale));
        let mut short = scaled.take_while(|&(digits, _)| digits < DIGITS);
        let (digits, scale) = short.find(|(digits, scale)| digits / scale == value)?;
        Some(Self(digits as i128, scale as i128).reduced())
    }

    fn reduced(self) -> Self {
        let divisor = common_divisor(self.0, self.1);
        Self(self.0 / divisor, self.1 / divisor)
    }

    /// The nearest float, if one division gives it.
    fn rounded(self) -> Option<f64> {
        let Self(above, below) = self.reduced();
        let float = |whole: i128| Some(whole as f64).filter(|&float| float as i128 == whole);
        Some(float(above)? / float(below)?)
    }

    fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let shared = common_divisor(self.1, other.1);
        let left = self.0.checked_mul(other.1 / shared)?;
        let right = other.0.checked_mul(self.1 / shared)?;
        let common = self.1.checked_mul(other.1 / shared)?;
        let floor = || (left * right.signum()).checked_div_euclid(right.abs());
        Some(match operator {
            Operator::Add => Self(left.checked_add(right)?, common),
            Operator::Subtract => Self(left.checked_sub(right)?, common),
            Operator::Multiply => Self(self.0.checked_mul(other.0)?, common.checked_mul(shared)?),
            Operator::Divide => Self(left, right),
            Operator::FloorDivide => Self(floor()?, 1),
            Operator::Remainder => Self(left.checked_sub(floor()?.checked_mul(right)?)?, common),
        })
    }
}

fn common_divisor(one: i128, other: i128) -> i128 {
    num_integer::gcd(one.unsigned_abs(), other.unsigned_abs()).max(1) as i128
}

impl Operator {
    /// As [`Self::apply`], without the rounding errors of binary fractions.
    pub fn apply_exactly(self, left: f64, right: f64) -> f64 {
        let exact = || Fraction::of(left)?.apply(self, Fraction::of(right)?)?.rounded();
        let are_whole = left.fract() == 0.0 && right.fract() == 0.0;
        (!are_whole).then(exact).flatten().unwrap_or_else(|| self.apply(left, right))
    }
}

pub(crate) fn power(base: f64, exponent: f64) -> Option<f64> {
    let (Fraction(above, below), Fraction(times, root)) =
        (Fraction::of(base)?, Fraction::of(exponent)?);
    let raise = |whole: i128| {
        let rooted = match root {
            1 => whole,
            2 => whole.checked_isqrt().filter(|root| root * root == whole)?,
            _ => return None,
        };
        rooted.checked_pow(times.abs().try_into().ok()?)
    };
    let (above, below) = (raise(above)?, raise(below)?);
    if times < 0 { Fraction(below, above) } else { Fraction(above, below) }.rounded()
}
