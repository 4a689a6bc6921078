//! The inverse of a monotone linear rational spline (Dolatabadi, Erfani and Leckie, 2020).
//!
//! Each of the twelve bins is split in two pieces, and each piece is a Möbius function through
//! the knot that it touches:
//!
//! ```text
//! output = knot_output + slope · t        t = d / (1 + bend · d)        d = input − knot_input
//! ```
//!
//! A bin is a lane. Piece `k` is the lower part of bin `k` and piece `16 + k` the upper part;
//! piece 12 is the identity outside the bins.

use fearless_simd::prelude::*;

use super::vector::{Indices, LANES, Table, Vector, exp, keep, lanes, ln, look_up};
use super::vector::{running_sum, splat};

pub const BINS: usize = 12;
/// The bins span `-BOUND..BOUND`.
pub const BOUND: f32 = 3.0;
/// The least share of the span that a bin takes, and the least slope at a knot.
pub const FLOOR: f32 = 1e-3;
/// The least share of a bin on either side of its split point.
pub const SPLIT_MARGIN: f32 = 0.025;

const BIN_LANES: u16 = (1 << BINS) - 1;
const INNER_KNOTS: u16 = BIN_LANES & !1;
const FREE_SPAN: f32 = 2.0 * BOUND * (1.0 - FLOOR * BINS as f32);

/// Unconstrained parameters, or a gradient by them: the bins' input sizes, their output sizes,
/// the slope at each bin's lower knot (of the spline, not of its inverse), and the split points.
pub type Raw<S> = [Vector<S>; 4];

/// A gradient by the pieces: by knot input, knot output, the logarithm of the slope, and bend.
pub type PieceGradient<S> = [Table<S>; 4];

/// The sizes of the bins along one axis.
#[derive(Clone, Copy)]
struct Axis<S: Simd> {
    softmax: Vector<S>,
    sizes: Vector<S>,
    /// The lower knot of each bin, then `BOUND`.
    knots: Vector<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(raw: Vector<S>) -> Self {
        let simd = raw.simd;
        // The spare lanes stay near zero, so the largest lane is a safe offset.
        let powers = keep(lanes(simd, BIN_LANES), exp(raw - raw.reduce_max()));
        let softmax = powers / powers.reduce_sum();
        let sizes = softmax * FREE_SPAN + 2.0 * BOUND * FLOOR;
        let knots = running_sum(sizes).shift_elements_right::<1>(0.0) - BOUND;
        Self { softmax, sizes, knots: lanes(simd, BIN_LANES).select(knots, splat(simd, BOUND)) }
    }

    #[inline(always)]
    fn gradient(&self, by_knots: Vector<S>, by_sizes: Vector<S>) -> Vector<S> {
        // A bin's size moves every inner knot above it.
        let by_knots = keep(lanes(by_knots.simd, INNER_KNOTS), by_knots);
        let by_sizes = by_sizes + running_sum(by_knots.reverse()).reverse() - by_knots;
        self.softmax * (by_sizes - (by_sizes * self.softmax).reduce_sum()) * FREE_SPAN
    }
}

#[derive(Clone, Copy)]
pub struct Spline<S: Simd> {
    /// Where each piece starts; infinite past the last bin.
    starts: Table<S>,
    knot_inputs: Table<S>,
    knot_outputs: Table<S>,
    slopes: Table<S>,
    bends: Table<S>,
    input: Axis<S>,
    output: Axis<S>,
    /// The derivative of a knot's log slope by its raw parameter.
    slope_rate: Vector<S>,
    split: Vector<S>,
    split_rate: Vector<S>,
    /// The upper piece's input size over the lower piece's.
    ratio: Vector<S>,
    /// Each piece's slope at its knot over its output size.
    steepness: Table<S>,
}

/// Sixteen points sent through a spline, with what their gradient needs.
#[derive(Clone, Copy)]
pub struct Passage<S: Simd> {
    pub output: Vector<S>,
    pub derivative: Vector<S>,
    pub piece: Indices<S>,
    t: Vector<S>,
    rise: Vector<S>,
    /// Minus half the derivative of the log derivative by the input.
    curvature: Vector<S>,
}

impl<S: Simd> Spline<S> {
    #[inline(always)]
    pub fn new(&[inputs, outputs, slopes, splits]: &Raw<S>) -> Self {
        let simd = inputs.simd;
        let (in_bins, one) = (lanes(simd, BIN_LANES), splat(simd, 1.0));
        let (input, output) = (Axis::new(inputs), Axis::new(outputs));

        let decay = exp(-slopes.abs());
        let softplus = slopes.max(0.0) + ln(decay + 1.0);
        let lower_slope = lanes(simd, INNER_KNOTS).select(1.0 / (softplus + FLOOR), one);
        let upper_slope = lower_slope.shift_elements_left::<1>(1.0);
        let slope_rate = -slopes.simd_ge(0.0).select(one, decay) / (decay + 1.0) * lower_slope;

        let sigmoid = 1.0 / (exp(-splits) + 1.0);
        let split = sigmoid * (1.0 - 2.0 * SPLIT_MARGIN) + SPLIT_MARGIN;
        let split_rate = sigmoid * (1.0 - sigmoid) * (1.0 - 2.0 * SPLIT_MARGIN);

        let ratio = (1.0 - split) / split * (lower_slope / upper_slope).sqrt();
        let lower_size = input.sizes / (ratio + 1.0);
        let steepness =
            [lower_slope / (split * output.sizes), upper_slope / ((1.0 - split) * output.sizes)];
        let bends = [steepness[0] - 1.0 / lower_size, 1.0 / (lower_size * ratio) - steepness[1]];
        let never = splat(simd, f32::INFINITY);
        Self {
            starts: [
                lanes(simd, 2 * BIN_LANES + 1).select(input.knots, never),
                in_bins.select(input.knots + lower_size, never),
            ],
            knot_inputs: [input.knots, input.knots.shift_elements_left::<1>(BOUND)],
            knot_outputs: [output.knots, output.knots.shift_elements_left::<1>(BOUND)],
            slopes: [lower_slope, upper_slope],
            bends: [keep(in_bins, bends[0]), bends[1]],
            input,
            output,
            slope_rate,
            split,
            split_rate,
            ratio,
            steepness,
        }
    }

    #[inline(always)]
    pub fn piece_of(&self, input: Vector<S>) -> Indices<S> {
        let simd = input.simd;
        let mut piece = Indices::splat(simd, 0);
        // A binary search for the bin, and a last step to its upper piece.
        for step in [8, 4, 2, 1, LANES as i32] {
            let next = piece + step;
            piece = input.simd_ge(look_up(self.starts, next)).select(next, piece);
        }
        input.simd_lt(-BOUND).select(Indices::splat(simd, BINS as i32), piece)
    }

    #[inline(always)]
    pub fn pass(&self, input: Vector<S>, piece: Indices<S>) -> Passage<S> {
        let distance = input - look_up(self.knot_inputs, piece);
        let (slope, bend) = (look_up(self.slopes, piece), look_up(self.bends, piece));
        // The denominator is positive, but rounding could take an extreme one to zero.
        let shrink = 1.0 / (bend * distance + 1.0).max(1e-5);
        let t = distance * shrink;
        let rise = slope * t;
        Passage {
            output: look_up(self.knot_outputs, piece) + rise,
            derivative: slope * shrink * shrink,
            piece,
            t,
            rise,
            curvature: bend * shrink,
        }
    }

    /// Carries a gradient from the pieces back to the raw parameters.
    #[inline(always)]
    pub fn gradient(&self, &[inputs, outputs, slopes, bends]: &PieceGradient<S>) -> Raw<S> {
        let simd = self.split.simd;
        let in_bins = lanes(simd, BIN_LANES);
        let by_bend = [keep(in_bins, bends[0]), keep(in_bins, bends[1])];
        // The bends are steepness₀ − (1 + ratio) / size and (1 + 1 / ratio) / size − steepness₁.
        let by_log_steepness = [by_bend[0] * self.steepness[0], -by_bend[1] * self.steepness[1]];
        let (upper, per_size) = (by_bend[1] / self.ratio, 1.0 / self.input.sizes);
        let by_log_ratio = -(by_bend[0] * self.ratio + upper) * per_size;
        let by_input_size = (by_bend[0] - upper) * (self.ratio + 1.0) * per_size * per_size;
        let by_output_size = -(by_log_steepness[0] + by_log_steepness[1]) / self.output.sizes;
        let by_split = (by_log_steepness[1] - by_log_ratio) / (1.0 - self.split)
            - (by_log_steepness[0] + by_log_ratio) / self.split;
        let by_log_slope = by_knot([
            slopes[0] + by_log_steepness[0] + by_log_ratio * 0.5,
            slopes[1] + by_log_steepness[1] - by_log_ratio * 0.5,
        ]);
        [
            self.input.gradient(by_knot(inputs), by_input_size),
            self.output.gradient(by_knot(outputs), by_output_size),
            keep(lanes(simd, INNER_KNOTS), by_log_slope * self.slope_rate),
            by_split * self.split_rate,
        ]
    }
}

/// Adds up the two pieces that touch each knot.
#[inline(always)]
fn by_knot<S: Simd>([lower, upper]: Table<S>) -> Vector<S> {
    lower + upper.shift_elements_right::<1>(0.0)
}

impl<S: Simd> Passage<S> {
    #[inline(always)]
    pub fn blank(simd: S) -> Self {
        let (zero, piece) = (splat(simd, 0.0), Indices::splat(simd, 0));
        Self { output: zero, derivative: zero, piece, t: zero, rise: zero, curvature: zero }
    }

    /// Differentiates `by_output · output + weight · ln(derivative)`. Returns the derivative by
    /// the input, and each point's share of its piece's [`PieceGradient`].
    #[inline(always)]
    pub fn gradient(&self, by_output: Vector<S>, weight: Vector<S>) -> (Vector<S>, [Vector<S>; 4]) {
        let by_knot_input = (weight + weight) * self.curvature - by_output * self.derivative;
        let by_log_slope = by_output * self.rise + weight;
        let by_bend = -self.t * (by_log_slope + weight);
        (-by_knot_input, [by_knot_input, by_output, by_log_slope, by_bend])
    }
}
