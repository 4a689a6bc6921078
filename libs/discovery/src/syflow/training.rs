//! The training schedule: one population flow, then a rule and two flows per subgroup.

use std::rc::Rc;

use fearless_simd::prelude::*;
use knobwise_numeric::Random;

use super::Syflow;
use super::column::Column;
use super::flow::Flow;
use super::grid::Grid;
use super::layout::Layout;
use super::membership::Membership;
use super::soft_rule::SoftRule;
use super::vector::{Vector, splat};

const POPULATION_STEPS: usize = 2500;
const POPULATION_PATIENCE: usize = 1000;
const START_TEMPERATURE: f32 = 0.2;
/// The cuts' gradient is multiplied by the rows' mean `Σ u·q` over this.
const CUT_DAMPING: f32 = 2000.0;
/// Epochs between looks for features that have left the rule. Laying the rows out anew costs
/// about as much as this many epochs.
const NARROWING_INTERVAL: usize = 128;

/// The outcome of training one rule.
pub struct Trained {
    pub members: Vec<bool>,
    /// The features that are still in the rule.
    pub features: Vec<usize>,
}

pub struct Training<'a, S: Simd> {
    simd: S,
    settings: &'a Syflow,
    columns: &'a [Column],
    grid: &'a Grid,
    layout: Rc<Layout>,
    random: Random,
    /// Each bucket's share of the rows.
    shares: Vec<Vector<S>>,
    population: Vec<Vector<S>>,
    /// The log densities of the subgroups so far.
    pub earlier: Vec<Vec<Vector<S>>>,
}

impl<'a, S: Simd> Training<'a, S> {
    pub fn new(simd: S, settings: &'a Syflow, columns: &'a [Column], grid: &'a Grid) -> Self {
        let mut random = Random::new(settings.seed, "syflow");
        let shares: Vec<_> =
            grid.counts.iter().map(|counts| counts.load(simd) / grid.rows() as f32).collect();
        let mut flow = Flow::new(simd, &grid.points, &mut random);
        let (mut best, mut best_step) = (f32::NEG_INFINITY, 0);
        for step in 0..POPULATION_STEPS {
            let likelihood = simd.vectorize(
                #[inline(always)]
                || dot(&flow.log_density, &shares),
            );
            if likelihood > best {
                (best, best_step) = (likelihood, step);
            } else if step - best_step >= POPULATION_PATIENCE {
                break;
            }
            flow.step(&shares);
        }
        let (layout, population) = (Rc::new(Layout::new(grid, columns)), flow.log_density);
        Self { simd, settings, columns, grid, layout, random, shares, population, earlier: vec![] }
    }

    /// Trains the next rule. It has no members if every feature leaves it.
    pub fn next_rule(&mut self) -> Trained {
        let Self { simd, grid, columns, .. } = *self;
        let (epochs, gamma) = (self.settings.epochs, self.settings.gamma as f32);
        let per_row = 1.0 / grid.rows() as f32;
        let mut rule = SoftRule::new(simd, columns, START_TEMPERATURE);
        let mut membership = Membership::new(simd, Rc::clone(&self.layout), &rule);
        let mut inside = Flow::new(simd, &grid.points, &mut self.random);
        let mut outside = Flow::new(simd, &grid.points, &mut self.random);
        let (emphasis, baseline) = self.baseline();
        let mut weights = [self.shares.clone(), self.shares.clone()];
        let (mut gains, mut gradient) = (self.shares.clone(), rule.parameters.clone());

        for epoch in 0..epochs {
            if epoch == epochs / 2 || epoch == epochs * 3 / 4 {
                rule.temperature /= 2.0;
                membership.evaluate(&rule);
            }
            if epoch % NARROWING_INTERVAL == 0 {
                let live = rule.live();
                if live.len() < membership.layout.features.len() {
                    let layout = Rc::new(membership.layout.narrowed(columns, live));
                    membership = Membership::new(simd, layout, &rule);
                }
            }
            if epoch % 4 < 2 {
                membership.ascribe(
                    [&inside.log_density, &outside.log_density],
                    per_row,
                    &mut weights,
                );
                inside.step(&weights[0]);
                outside.step(&weights[1]);
                continue;
            }
            if epoch % 4 == 2 {
                self.gains(&inside, emphasis, &baseline, &mut gains);
            }
            membership.gradient(&rule, &gains, gamma, &mut gradient);
            rule.step(&mut gradient, membership.total_reciprocal * per_row / CUT_DAMPING);
            if !(0..columns.len()).any(|column| rule.weight(column) > 0.0) {
                break;
            }
            membership.evaluate(&rule);
        }

        let features: Vec<_> = rule.live().iter().map(|&column| columns[column].feature).collect();
        if !features.is_empty() {
            self.gains(&inside, 1.0, &self.population, &mut gains);
            rule.temperature = best_temperature(&mut rule, &mut membership, &gains, gamma);
        }
        self.earlier.push(inside.log_density);
        Trained { members: rule.members(columns, grid.rows()), features }
    }

    /// A row gains `emphasis` times its log density in the subgroup, less the baseline: that of
    /// the population plus λ times the mean of those of the earlier subgroups.
    fn baseline(&self) -> (f32, Vec<Vector<S>>) {
        let lambda = if self.earlier.is_empty() { 0.0 } else { self.settings.lambda as f32 };
        let mut baseline = self.population.clone();
        for earlier in &self.earlier {
            for (sum, &density) in baseline.iter_mut().zip(earlier) {
                *sum += density * (lambda / self.earlier.len() as f32);
            }
        }
        (1.0 + lambda, baseline)
    }

    /// Each bucket's gain, less the mean gain of all rows.
    fn gains(
        &self,
        flow: &Flow<S>,
        emphasis: f32,
        baseline: &[Vector<S>],
        gains: &mut [Vector<S>],
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for ((gain, &density), &base) in
                    gains.iter_mut().zip(&flow.log_density).zip(baseline)
                {
                    *gain = density * emphasis - base;
                }
                let mean = dot(gains, &self.shares);
                for gain in gains {
                    *gain -= mean;
                }
            },
        );
    }
}

/// The temperature among 2⁻¹ to 2⁻¹⁰ with the highest objective.
fn best_temperature<S: Simd>(
    rule: &mut SoftRule<S>,
    membership: &mut Membership<S>,
    gains: &[Vector<S>],
    gamma: f32,
) -> f32 {
    let mut best = (f32::NEG_INFINITY, rule.temperature);
    for halvings in 1..=10 {
        rule.temperature = 1.0 / (1 << halvings) as f32;
        membership.evaluate(rule);
        let objective = membership.objective(gains, gamma);
        if objective > best.0 {
            best = (objective, rule.temperature);
        }
    }
    best.1
}

#[inline(always)]
fn dot<S: Simd>(left: &[Vector<S>], right: &[Vector<S>]) -> f32 {
    let mut sum = splat(left[0].simd, 0.0);
    for (&left, &right) in left.iter().zip(right) {
        sum += left * right;
    }
    sum.reduce_sum()
}
