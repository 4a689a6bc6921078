//! From the terms of a model to statements that hold each on its own: these configurations
//! changed by so much.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_statistics::Observations;

use crate::estimate::luck;
use crate::model::{Fitting, Model, Term};
use crate::rule::{Condition, Factor, Rule, evidence};
use crate::search::Search;
use crate::{Changes, Estimate};

/// The z-score from which the rows of a term count as changed, whatever the term adds to them.
const CHANGED: f64 = 2.5;
/// A rule gets an exception that hides this share of its change.
const DILUTION: f64 = 0.25;
/// A part of a rule whose change differs by a smaller share tells nothing new.
const ALIKE: f64 = 0.1;
/// How often a greater change than any found so far is looked for, in each direction.
const LOOKS_BEYOND: usize = 3;
/// Those looks are further chances for noise, and so face a higher hurdle.
const MARGIN_BEYOND: f64 = 2.0;
/// Fewer rows do not show their own scatter.
const ENOUGH_ROWS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most rules, besides that for all rows and those for a greater change than any of them.
    pub rules: usize,
    /// The most conditions of a rule.
    pub depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { rules: 5, depth: 32 }
    }
}

/// Configurations that changed beyond chance.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What they all meet. None stands for all configurations.
    pub conditions: Vec<Condition>,
    /// Further rules, of which they meet none.
    pub exceptions: Vec<Vec<Condition>>,
    pub rows: FixedBitSet,
    /// Of their geometric mean.
    pub estimate: Estimate,
}

impl Changes {
    /// The greatest rise comes first, and the greatest fall last.
    ///
    /// # Panics
    /// Unless each factor has a code for each configuration.
    pub fn explain(&self, factors: &[Factor], limits: Limits) -> Vec<Finding> {
        assert!(factors.iter().all(|it| it.codes.len() == self.logs.len()), "a code for each row");
        if self.logs.is_empty() {
            return Vec::new();
        }
        let mut fitting = Fitting::new(self, factors, limits.depth);
        let model = fitting.fit(limits.rules);
        let reader = Reader { changes: self, fitting, model };
        let mut findings = reader.findings();
        for sign in [1.0, -1.0] {
            for _ in 0..LOOKS_BEYOND {
                let Some(finding) = reader.beyond(&findings, sign) else { break };
                findings.push(finding);
            }
        }
        findings.retain(|it| self.exceeds_threshold(reader.centre(&it.rows)));
        findings.sort_by(|a, b| b.estimate.change.total_cmp(&a.estimate.change));
        findings
    }
}

struct Reader<'a> {
    changes: &'a Changes,
    fitting: Fitting<'a>,
    model: Model,
}

impl Reader<'_> {
    fn centre(&self, rows: &FixedBitSet) -> f64 {
        rows.ones().map(|row| self.changes.logs[row]).sum::<f64>() / rows.count_ones(..) as f64
    }

    /// The z-score of the weighted mean of `values` in some rows.
    fn score(&self, rows: &FixedBitSet, values: &[f64]) -> f64 {
        let weights = &self.fitting.weights;
        let sum: f64 = rows.ones().map(|row| weights[row] * values[row]).sum();
        sum * self.error(rows) / self.model.scale
    }

    /// The standard error of such a mean.
    fn error(&self, rows: &FixedBitSet) -> f64 {
        (self.model.scale / rows.ones().map(|row| self.fitting.weights[row]).sum::<f64>()).sqrt()
    }

    fn has_changed(&self, rows: &FixedBitSet, sign: f64) -> bool {
        sign * self.score(rows, &self.changes.logs) > CHANGED && sign * self.centre(rows) > 0.0
    }

    fn findings(&self) -> Vec<Finding> {
        // Where two rules overlap and their changes do not add up, a third term makes up for it.
        let is_repetition = |part: &Term| {
            self.model.terms.iter().any(|whole| {
                let (inner, outer) = (&part.rule.rows, &whole.rule.rows);
                let doubt = CHANGED * self.error(inner) + ALIKE * self.centre(outer).abs();
                let is_alike = (self.centre(inner) - self.centre(outer)).abs() < doubt;
                let is_correction = part.coefficient * whole.coefficient < 0.0;
                !whole.rule.conditions.is_empty()
                    && inner.is_subset(outer)
                    && is_alike
                    && is_correction
            })
        };
        let terms = self.model.terms.iter().filter(|term| !is_repetition(term)).collect_vec();
        let finding = |term: &&Term| {
            let (mut rows, mut exceptions) = (term.rule.rows.clone(), Vec::new());
            for other in &terms {
                let mut rest = rows.clone();
                rest.difference_with(&other.rule.rows);
                if !rest.is_clear() && rest != rows && self.is_exception(term, other, &rows, &rest)
                {
                    let mut conditions = other.rule.conditions.clone();
                    conditions.retain(|it| !term.rule.conditions.contains(it));
                    exceptions.push(conditions);
                    rows = rest;
                }
            }
            let has_changed = self.has_changed(&rows, self.centre(&rows).signum());
            has_changed.then(|| Finding { exceptions, ..self.finding(term, rows) })
        };
        terms.iter().filter_map(finding).collect()
    }

    /// Whether the `rows` of a term are better told as the `rest` that `other` leaves of them.
    fn is_exception(
        &self,
        term: &Term,
        other: &Term,
        rows: &FixedBitSet,
        rest: &FixedBitSet,
    ) -> bool {
        let (sign, inner) = (self.centre(rest).signum(), &other.rule.rows);
        let is_diluted = sign * self.centre(rows) < (1.0 - DILUTION) * sign * self.centre(rest);
        let is_spared = inner.is_subset(&term.rule.rows) && !self.has_changed(inner, sign);
        let is_opposed = sign * other.coefficient < 0.0 && sign * term.coefficient > 0.0;
        term.rule.conditions.is_empty() || is_opposed && (is_diluted || is_spared)
    }

    fn finding(&self, term: &Term, rows: FixedBitSet) -> Finding {
        let [score, hurdle] = [term.evidence, term.hurdle].map(|half| (2.0 * half).sqrt());
        let mean = self.changes.mean(&rows.ones().collect_vec(), self.model.scale);
        let estimate = mean.estimate(luck(score, hurdle).copysign(term.coefficient));
        Finding { conditions: term.rule.conditions.clone(), exceptions: Vec::new(), rows, estimate }
    }

    /// Rows that changed more in the direction of `sign` than any `known` ones. A gate must see them
    /// even if the model has spent its terms on larger groups, or if noisier rows have drowned them.
    fn beyond(&self, known: &[Finding], sign: f64) -> Option<Finding> {
        let (mut reached, mut named) = (0.0_f64, FixedBitSet::new());
        for Finding { rows, .. } in known.iter().filter(|it| sign * it.estimate.change > 0.0) {
            reached = reached.max(sign * self.centre(rows));
            named.union_with(rows);
        }
        let (noise, Model { residuals, .. }) = (&self.changes.noise, &self.model);
        let values = &self.changes.logs.iter().map(|log| log - sign * reached).collect_vec();
        let mut weightings = vec![self.fitting.weights.clone()];
        if !noise.is_even() {
            let own = (0..values.len()).map(|row| noise.own_variance(row)).collect_vec();
            let low = Observations::new(own.clone())?.quantile(0.25);
            weightings.push(own.iter().map(|own| 1.0 / (own + low)).collect());
        }
        let rules = weightings.iter().flat_map(|weights| {
            let squares: f64 = residuals.iter().zip(weights).map(|(it, by)| by * it * it).sum();
            let scale = (squares / values.len() as f64).max(1.0);
            let Fitting { factors, ref prices, depth, .. } = self.fitting;
            Search { factors, prices, depth, weights, values, scale, signs: &[sign] }.run()
        });
        let term = |rule: Rule| Term {
            evidence: self.evidence_of(&rule.rows, values, sign),
            hurdle: self.fitting.hurdle(&rule) + MARGIN_BEYOND,
            coefficient: sign,
            rule,
        };
        let worth = |term: &Term| term.evidence - term.hurdle;
        // That two changes add up where their rules overlap is no news.
        let is_new = |Term { rule: Rule { rows, .. }, hurdle, .. }: &Term| {
            let is_unexplained = sign * self.score(rows, residuals) > (2.0 * hurdle).sqrt();
            sign * self.centre(rows) > (1.0 + ALIKE) * reached
                && (!rows.is_subset(&named) || is_unexplained)
        };
        let terms = rules.map(term).filter(|term| worth(term) > 0.0 && is_new(term));
        let best = terms.max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
        Some(self.finding(&best, best.rule.rows.clone()))
    }

    /// That the `values` of some rows lie on the side of `sign`: by the model's scatter, or by their own.
    fn evidence_of(&self, rows: &FixedBitSet, values: &[f64], sign: f64) -> f64 {
        let (noise, listed) = (&self.changes.noise, rows.ones().collect_vec());
        let count = listed.len() as f64;
        let score = (sign * self.score(rows, values)).max(0.0);
        let by_model = evidence(score * score, noise.freedom(rows.ones()).min(self.model.freedom));
        if listed.len() < ENOUGH_ROWS {
            return by_model;
        }
        let excess = (sign * rows.ones().map(|row| values[row]).sum::<f64>() / count).max(0.0);
        let own_noise = rows.ones().map(|row| noise.own_variance(row)).sum::<f64>() / count;
        let variance = own_noise.max(self.changes.mean(&listed, 1.0).squares / (count - 1.0));
        by_model.max(evidence(excess * excess * count / variance, count - 1.0))
    }
}
