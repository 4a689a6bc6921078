//! A density: two splines in a row that carry the target to a standard normal.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use knobwise_numeric::Random;

use super::adam::Adam;
use super::spline::{BINS, Passage, PieceGradient, Raw, Spline};
use super::vector::{Block, LANES, TABLE, Vector, ln, splat};

const RATE: f64 = 0.05;
const START_DEVIATION: f64 = 0.001;

pub struct Flow<'a, S: Simd> {
    simd: S,
    points: &'a [Block],
    pub raw: [Raw<S>; 2],
    splines: [Spline<S>; 2],
    passages: [Vec<Passage<S>>; 2],
    /// At each point, without the normal density's constant term.
    pub log_density: Vec<Vector<S>>,
    adam: Adam<S>,
    by_output: Vec<Vector<S>>,
    /// Each point's share of a gradient by pieces, point after point.
    shares: Vec<[Vector<S>; 4]>,
}

impl<'a, S: Simd> Flow<'a, S> {
    pub fn new(simd: S, points: &'a [Block], random: &mut Random) -> Self {
        let zero = splat(simd, 0.0);
        let mut raw = [[zero; 4]; 2];
        for parameter in
            raw.as_flattened_mut().iter_mut().flat_map(|raw| &mut raw.as_mut_slice()[..BINS])
        {
            *parameter = (random.normal() * START_DEVIATION) as f32;
        }
        let passages = vec![Passage::blank(simd); points.len()];
        let mut flow = Self {
            simd,
            points,
            raw,
            splines: [Spline::new(&raw[0]); 2],
            passages: [passages.clone(), passages],
            log_density: vec![zero; points.len()],
            adam: Adam::new(simd, RATE, raw.as_flattened().len()),
            by_output: vec![zero; points.len()],
            shares: vec![[zero; 4]; points.len()],
        };
        flow.evaluate();
        flow
    }

    /// One update towards a higher weighted sum of the points' log densities.
    pub fn step(&mut self, weights: &[Vector<S>]) {
        let gradient = self.gradient(weights);
        self.simd.vectorize(
            #[inline(always)]
            || self.adam.climb(self.raw.as_flattened_mut(), gradient.as_flattened()),
        );
        self.evaluate();
    }

    /// Brings the log densities up to date with the raw parameters.
    pub fn evaluate(&mut self) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                self.splines = [Spline::new(&self.raw[0]), Spline::new(&self.raw[1])];
                // Short loops, so that the processor overlaps many of their long chains.
                let ([first, second], [early, late]) = (&self.splines, &mut self.passages);
                for (passage, point) in early.iter_mut().zip(self.points) {
                    passage.piece = first.piece_of(point.load(simd));
                }
                for (passage, point) in early.iter_mut().zip(self.points) {
                    *passage = first.pass(point.load(simd), passage.piece);
                }
                for (passage, before) in late.iter_mut().zip(&*early) {
                    passage.piece = second.piece_of(before.output);
                }
                for (passage, before) in late.iter_mut().zip(&*early) {
                    *passage = second.pass(before.output, passage.piece);
                }
                for ((density, early), late) in self.log_density.iter_mut().zip(early).zip(late) {
                    let stretch = ln(early.derivative * late.derivative);
                    *density = stretch - late.output * late.output * 0.5;
                }
            },
        );
    }

    /// The gradient of the weighted sum of log densities.
    pub fn gradient(&mut self, weights: &[Vector<S>]) -> [Raw<S>; 2] {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                for ((by_output, last), &weight) in
                    self.by_output.iter_mut().zip(&self.passages[1]).zip(weights)
                {
                    *by_output = -weight * last.output;
                }
                let mut by_pieces = [[[splat(simd, 0.0); 2]; 4]; 2];
                for (passages, by_pieces) in self.passages.iter().zip(&mut by_pieces).rev() {
                    let points = passages.iter().zip(weights).zip(&mut self.by_output);
                    for (((passage, &weight), by_output), shares) in points.zip(&mut self.shares) {
                        let (by_input, [a, b, c, d]) = passage.gradient(*by_output, weight);
                        *by_output = by_input;
                        let (ac, bd) = (a.interleave(c), b.interleave(d));
                        let (low, high) = (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
                        *shares = [low.0, low.1, high.0, high.1];
                    }
                    *by_pieces = sum_by_piece(simd, passages, &self.shares);
                }
                [self.splines[0].gradient(&by_pieces[0]), self.splines[1].gradient(&by_pieces[1])]
            },
        )
    }
}

#[inline(always)]
fn sum_by_piece<S: Simd>(
    simd: S,
    passages: &[Passage<S>],
    shares: &[[Vector<S>; 4]],
) -> PieceGradient<S> {
    // Neighbouring points mostly share a piece. Separate sums spare them waiting for each other.
    const COPIES: usize = 4;
    let mut sums = [[splat(simd, 0.0); TABLE / 4]; COPIES];
    for (passage, shares) in passages.iter().zip(shares) {
        for lane in 0..LANES {
            let piece = passage.piece[lane] as usize % TABLE;
            let share = &shares[lane / 4].as_slice()[lane % 4 * 4..][..4];
            let sum = &mut sums[lane % COPIES][piece / 4].as_mut_slice()[piece % 4 * 4..][..4];
            (f32x4::from_slice(simd, sum) + f32x4::from_slice(simd, share)).store_slice(sum);
        }
    }
    let mut total = sums[0];
    for (index, total) in total.iter_mut().enumerate() {
        *total = (*total + sums[1][index]) + (sums[2][index] + sums[3][index]);
    }
    let mut gradient = [[splat(simd, 0.0); 2]; 4];
    for (half, total) in total.as_chunks::<4>().0.iter().enumerate() {
        let (low, high) = (total[0].deinterleave(total[1]), total[2].deinterleave(total[3]));
        (gradient[0][half], gradient[2][half]) = low.0.deinterleave(high.0);
        (gradient[1][half], gradient[3][half]) = low.1.deinterleave(high.1);
    }
    gradient
}
