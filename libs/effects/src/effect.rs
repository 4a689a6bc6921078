//! What is reported of each option.

use itertools::Itertools;

use crate::adjustment::{Comparison, Design};
use crate::classes::{Class, classes, level_counts};
use crate::contrast::{Contrast, Estimate, Fit};
use crate::{Rows, Variable};

/// The chance that any interval of any option misses its change.
const RISK: f64 = 0.05;
/// The chance that any effect is said to depend on something that it does not.
const DEPENDENCE_RISK: f64 = 0.01;

pub enum Finding {
    /// The rows have one value of it.
    Constant,
    /// The rows are too few, or its values came only with their own contexts.
    Unknown,
    Estimated(Effect),
}

pub struct Effect {
    /// The classes that surely differ most. If none do, the two ends.
    pub before: Class,
    pub after: Class,
    pub estimate: Estimate,
    /// By which halving is as much as doubling.
    pub size: f64,
    /// Whether the interval excludes 0.
    pub is_detected: bool,
    /// The class where the target is lowest, and those that cannot be told from it.
    pub lowest: Vec<Class>,
    pub highest: Vec<Class>,
    /// The variables that make the change larger or smaller.
    pub depends_on: Vec<usize>,
    /// The options that always change with it, so that the effect may be theirs.
    pub tied_to: Vec<usize>,
}

pub struct Effects {
    design: Design,
    is_relative: bool,
    /// Whether changes are in percent, although effects add up rather than multiply.
    is_additive: bool,
    /// The options that vary, and so share the risk.
    tested: usize,
}

impl Effects {
    /// With `is_relative`, the target is positive and changes are percentages of its geometric
    /// mean. Otherwise they are differences of its mean.
    pub fn new(rows: Rows, is_relative: bool) -> Self {
        let options = rows.variables.iter().filter(|variable| !variable.is_context);
        let tested = options.filter(|option| !option.levels.iter().all_equal()).count();
        let design = Design::new(rows, |value| if is_relative { libm::log(value) } else { value });
        Self { is_additive: is_relative && design.is_additive(), design, is_relative, tested }
    }

    fn estimate(&self, contrast: Contrast, risk: f64) -> Estimate {
        let percent = |log: f64| 100.0 * libm::expm1(log.min(300.0));
        contrast.estimate(risk, |value| if self.is_relative { percent(value) } else { value })
    }

    /// The change from one class to another, with a 95% interval of its own.
    pub fn between(&self, option: usize, before: Class, after: Class) -> Option<Estimate> {
        let variable = &self.design.rows.variables[option];
        let has_rows = |class: Class| class.indicator(variable).sum() >= 2.0;
        let is_measured = has_rows(before) && has_rows(after);
        let comparison = is_measured.then(|| self.design.compare(option, &[before, after]))??;
        Some(self.estimate(comparison.fit.contrast(&comparison.weights((0, 1)))?, RISK))
    }

    pub fn of(&self, option: usize) -> Finding {
        let variable = &self.design.rows.variables[option];
        if level_counts(variable).len() < 2 {
            return Finding::Constant;
        }
        self.effect(option, &classes(variable)).map_or(Finding::Unknown, Finding::Estimated)
    }

    fn effect(&self, option: usize, classes: &[Class]) -> Option<Effect> {
        let variable = &self.design.rows.variables[option];
        let comparison = (classes.len() > 1).then(|| self.design.compare(option, classes))??;
        let pairs = comparison.pairs();
        let ends = *pairs.iter().max_by_key(|(before, after)| after - before)?;
        // Most numbers act in one direction, so their ends get half of the option's risk.
        let risk = |pair| {
            let share = match pairs.len() {
                many @ 2.. if variable.is_ordered => {
                    0.5 / if pair == ends { 1.0 } else { (many - 1) as f64 }
                }
                any => 1.0 / any as f64,
            };
            share * RISK / self.tested as f64
        };
        let judged = |&pair| Some((pair, comparison.fit.contrast(&comparison.weights(pair))?));
        let contrasts: Vec<_> = pairs.iter().map(judged).collect::<Option<_>>()?;
        let sure = contrasts.iter().filter(|(pair, contrast)| contrast.p() < risk(*pair));
        let largest = sure.max_by(|left, right| left.1.value.abs().total_cmp(&right.1.value.abs()));
        let &(pair, contrast) = largest.or(contrasts.iter().find(|(pair, _)| *pair == ends))?;

        let [lowest, highest] = [-1.0, 1.0].map(|sign| {
            let leading = leading(&contrasts, pair.0, sign);
            joined(variable, classes, leading)
        });
        Some(Effect {
            before: classes[pair.0],
            after: classes[pair.1],
            estimate: self.estimate(contrast, risk(pair)),
            size: contrast.value.abs(),
            is_detected: largest.is_some(),
            lowest,
            highest,
            depends_on: self.moderators(option, &comparison, pair),
            tied_to: comparison.tied_to,
        })
    }

    /// The context and options that the change between a pair of classes depends on.
    fn moderators(
        &self,
        option: usize,
        comparison: &Comparison,
        pair: (usize, usize),
    ) -> Vec<usize> {
        let Design { factors, terms, rows, .. } = &self.design;
        let shared = terms.iter().filter(|term| factors.variables(term).contains(&option));
        let mut candidates = shared.flatten().copied().collect_vec();
        candidates.extend(factors.0.iter().positions(|it| rows.variables[it.variable].is_context));
        let is_other = |variable| variable != option && !comparison.tied_to.contains(&variable);
        candidates.retain(|&factor| is_other(factors.0[factor].variable));

        let (fit, weights) = (&comparison.fit, comparison.weights(pair));
        // A fixed amount is another percentage of each baseline, which is no dependence.
        let amounts = (self.is_additive && !candidates.is_empty())
            .then(|| Fit::new(fit.span.clone(), &self.design, self.design.relative_target()));
        // The terms were chosen among all factors, so all of them share the risk.
        let risk = DEPENDENCE_RISK / (self.tested * factors.0.len()) as f64;
        let mut found = Vec::new();
        for factor in candidates.into_iter().unique().map(|factor| &factors.0[factor]) {
            let shows =
                |fit: &Fit| fit.added(&weights * &factor.values).is_some_and(|it| it.p() < risk);
            if !found.contains(&factor.variable) && shows(fit) && amounts.as_ref().is_none_or(shows)
            {
                found.push(factor.variable);
            }
        }
        found.sort_unstable();
        found
    }
}

/// Of `start` and the classes that can be compared with it, the one that lies furthest towards
/// `sign`, and those that cannot be told from that one. They ascend.
fn leading(contrasts: &[((usize, usize), Contrast)], start: usize, sign: f64) -> Vec<usize> {
    let beside = |class: usize| {
        contrasts.iter().filter_map(move |&((before, after), contrast)| match class {
            _ if class == before => Some((after, sign * contrast.value, contrast)),
            _ if class == after => Some((before, -sign * contrast.value, contrast)),
            _ => None,
        })
    };
    let further =
        beside(start).filter(|it| it.1 > 0.0).max_by(|left, right| left.1.total_cmp(&right.1));
    let leader = further.map_or(start, |it| it.0);
    let alike = beside(leader).filter(|it| it.2.p() >= RISK).map(|it| it.0);
    alike.chain([leader]).sorted().collect()
}

/// The `chosen` classes, with neighbouring ranges made one.
fn joined(variable: &Variable, classes: &[Class], chosen: Vec<usize>) -> Vec<Class> {
    let is_range = |class: usize| variable.is_ordered && Some(classes[class].first) != variable.off;
    let join = |left: (usize, usize), right: (usize, usize)| {
        if is_range(left.1) && left.1 + 1 == right.0 {
            Ok((left.0, right.1))
        } else {
            Err((left, right))
        }
    };
    let runs = chosen.into_iter().map(|class| (class, class)).coalesce(join);
    runs.map(|(first, last)| Class { first: classes[first].first, last: classes[last].last })
        .collect()
}
