//! The passes over the rows: their memberships `s`, and the gradients that depend on them.
//!
//! With weights `u`, `U = Σ u` and a test's reciprocal `q`, a row has `s = U / Σ u·q`.

use std::rc::Rc;

use fearless_simd::prelude::*;

use super::layout::{LEVELS_PER_PASS, Layout};
use super::soft_rule::{EPSILON, Parameters, SoftRule, Test};
use super::vector::{LANES, Table, Vector, exp, lanes, look_up, splat, widen};

pub struct Membership<S: Simd> {
    simd: S,
    pub layout: Rc<Layout>,
    /// Each feature's test at its values in the layout.
    tests: Vec<Vec<Test<S>>>,
    /// Each group's share of `1 / s`.
    tables: Vec<Table<S>>,
    /// The membership of each entry.
    degrees: Vec<Vector<S>>,
    /// The sum of the memberships in each bucket.
    masses: Vec<Vector<S>>,
    /// The sum of `Σ u·q` over the rows.
    pub total_reciprocal: f32,
    /// How much the objective falls with each entry's `1 / s`, up to a factor.
    pulls: Vec<Vector<S>>,
    level_pulls: Vec<[f32; LEVELS_PER_PASS]>,
}

impl<S: Simd> Membership<S> {
    pub fn new(simd: S, layout: Rc<Layout>, rule: &SoftRule<S>) -> Self {
        let zero = splat(simd, 0.0);
        let blank = Test { reciprocal: zero, by_lower: zero, by_upper: zero };
        let mut membership = Self {
            simd,
            tests: layout.features.iter().map(|placed| vec![blank; placed.values.len()]).collect(),
            tables: vec![[zero; 2]; layout.groups],
            degrees: vec![zero; layout.counts.len()],
            masses: vec![zero; layout.stripes.len()],
            total_reciprocal: 0.0,
            pulls: vec![zero; layout.counts.len()],
            level_pulls: vec![[0.0; LEVELS_PER_PASS]; layout.levels.len()],
            layout,
        };
        membership.evaluate(rule);
        membership
    }

    /// Brings the memberships up to date with a rule that has some weight.
    pub fn evaluate(&mut self, rule: &SoftRule<S>) {
        let (simd, layout) = (self.simd, &*self.layout);
        simd.vectorize(
            #[inline(always)]
            || {
                let (zero, total_weight) = (splat(simd, 0.0), rule.total_weight());
                self.tables.fill([zero; 2]);
                self.degrees.fill(zero);
                for (placed, tests) in layout.features.iter().zip(&mut self.tests) {
                    let share = rule.weight(placed.column) / total_weight;
                    let sums = match placed.group {
                        Some(group) => &mut self.tables[group][..],
                        None => &mut self.degrees[..],
                    };
                    for ((values, test), sum) in placed.values.iter().zip(tests).zip(sums) {
                        *test = rule.test(placed.column, values.load(simd));
                        *sum += test.reciprocal * share;
                    }
                }
                let (mut total, tables) = (zero, &self.tables[..]);
                let mut combinations = layout.combinations.iter();
                for (stripe, mass) in layout.stripes.iter().zip(&mut self.masses) {
                    let mut sum = zero;
                    let counts = &layout.counts[stripe.clone()];
                    for (degree, count) in self.degrees[stripe.clone()].iter_mut().zip(counts) {
                        let mut reciprocal = *degree;
                        for &table in tables {
                            let Some(combination) = combinations.next() else { break };
                            reciprocal += look_up(table, widen(simd, combination));
                        }
                        let count = count.load(simd);
                        *degree = 1.0 / reciprocal;
                        sum += *degree * count;
                        total += reciprocal * count;
                    }
                    *mass = sum;
                }
                self.total_reciprocal = total.reduce_sum() * total_weight;
            },
        );
    }

    /// The derivatives of `scale · Σ ln((s + ε)·inside + (1 − s + ε)·outside)` by each bucket's two
    /// log densities: the rows that the mixture ascribes to either.
    pub fn ascribe(
        &self,
        [inside, outside]: [&[Vector<S>]; 2],
        scale: f32,
        weights: &mut [Vec<Vector<S>>; 2],
    ) {
        let (simd, layout) = (self.simd, &*self.layout);
        simd.vectorize(
            #[inline(always)]
            || {
                for (buckets, odds) in weights[0].iter_mut().enumerate() {
                    *odds = exp(outside[buckets] - inside[buckets]);
                }
                for (buckets, stripe) in layout.stripes.iter().enumerate() {
                    let odds = weights[0][buckets];
                    let (mut ours, mut theirs) = (splat(simd, 0.0), splat(simd, 0.0));
                    let counts = &layout.counts[stripe.clone()];
                    for (&degree, count) in self.degrees[stripe.clone()].iter().zip(counts) {
                        let (member, other) = (degree + EPSILON, (1.0 + EPSILON - degree) * odds);
                        let share = count.load(simd) / (member + other);
                        ours += member * share;
                        theirs += other * share;
                    }
                    (weights[0][buckets], weights[1][buckets]) = (ours * scale, theirs * scale);
                }
            },
        );
    }

    /// `Σ s` and `Σ s·gain`, for a gain per bucket.
    #[inline(always)]
    fn totals(&self, gains: &[Vector<S>]) -> (f32, f32) {
        let (mut size, mut gain) = (splat(self.simd, 0.0), splat(self.simd, 0.0));
        for (&mass, &gains) in self.masses.iter().zip(gains) {
            size += mass;
            gain += mass * gains;
        }
        (size.reduce_sum(), gain.reduce_sum())
    }

    /// `(Σ s)^(γ − 1) · Σ s·gain`.
    pub fn objective(&self, gains: &[Vector<S>], gamma: f32) -> f32 {
        let (size, gain) = self.totals(gains);
        libm::powf(size, gamma - 1.0) * gain
    }

    /// The gradient of [`Self::objective`] by the rule that was last evaluated.
    pub fn gradient(
        &mut self,
        rule: &SoftRule<S>,
        gains: &[Vector<S>],
        gamma: f32,
        gradient: &mut [Parameters<S>],
    ) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let zero = splat(simd, 0.0);
                let (size, gain) = self.totals(gains);
                let factor = libm::powf(size, gamma - 1.0) / rule.total_weight();
                self.pull(gains, (gamma - 1.0) * gain / size);

                gradient.fill([zero; 3]);
                let mut level_pulls = self.level_pulls.as_flattened().iter();
                for (placed, tests) in self.layout.features.iter().zip(&self.tests) {
                    let mut table = [zero; 2];
                    for (&place, &pull) in placed.places.iter().zip(&mut level_pulls) {
                        table[place / LANES][place % LANES] = pull;
                    }
                    let pulls = if placed.group.is_some() { &table[..] } else { &self.pulls };
                    let (mut lower, mut upper, mut reciprocal) = (zero, zero, zero);
                    for (test, &pull) in tests.iter().zip(pulls) {
                        lower += pull * test.by_lower;
                        upper += pull * test.by_upper;
                        reciprocal += pull * test.reciprocal;
                    }
                    let weight = rule.weight(placed.column);
                    if weight > 0.0 {
                        let (slopes, lane) =
                            (&mut gradient[placed.column / LANES], placed.column % LANES);
                        let cut_factor = factor * weight / rule.temperature;
                        slopes[0][lane] = -cut_factor * lower.reduce_sum();
                        slopes[1][lane] = cut_factor * upper.reduce_sum();
                        slopes[2][lane] = factor * (gamma * gain - reciprocal.reduce_sum());
                    }
                }
            },
        );
    }

    /// Sets each entry's pull to `s² · (gain + offset)` per row, and sums the pulls by level.
    #[inline(always)]
    fn pull(&mut self, gains: &[Vector<S>], offset: f32) {
        let (simd, layout) = (self.simd, &*self.layout);
        for (stripe, &gain) in layout.stripes.iter().zip(gains) {
            let gain = gain + offset;
            let entries = self.degrees[stripe.clone()].iter().zip(&layout.counts[stripe.clone()]);
            for (pull, (&degree, count)) in self.pulls[stripe.clone()].iter_mut().zip(entries) {
                *pull = degree * degree * (count.load(simd) * gain);
            }
        }
        // Every level has its own sum. That of a level outside the rule is tiny and is then
        // multiplied by up to 1 / ε, so it cannot be had as the total minus the others.
        for (pass, totals) in layout.levels.iter().zip(&mut self.level_pulls) {
            let mut sums = [splat(simd, 0.0); LEVELS_PER_PASS];
            for (levels, &pull) in pass.iter().zip(&self.pulls) {
                for (sum, &level) in sums.iter_mut().zip(levels) {
                    *sum = lanes(simd, level).select(*sum + pull, *sum);
                }
            }
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = sum.reduce_sum();
            }
        }
    }
}
