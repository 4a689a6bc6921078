//! Related measurements as the guide of a search.

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Target;
use knobwise_engine::Handle;
use knobwise_expr::Value;
use knobwise_learners::{Context, Related};
use knobwise_search::{Candidates, Guide, Point, Search, Settings};
use knobwise_space::Configurations;
use knobwise_wording::Message;

use super::candidates::Axes;
use super::problem::Problem;
use crate::data::dataset::Dataset;
use crate::goals::Limit;
use crate::related::{self, Translation, counterpart};

/// Of each context, so many of the best rows are offered to a search that cannot list its space.
const BEST_ROWS: usize = 32;

pub(super) struct Advice {
    input: Handle<Dataset>,
    axes: Axes,
    /// For each objective and then each limit: the contexts, and the sign that makes less better.
    quantities: Vec<(Vec<Context>, f64)>,
    known: Vec<Point>,
    pub notes: Vec<Message>,
}

struct Expectations {
    input: Handle<Dataset>,
    axes: Axes,
    quantities: Vec<Option<(Related, f64)>>,
}

/// By row of the related data, how far it exceeds `limit`. NaN where that is not known.
fn excesses(translation: &Translation, problem: &Problem, limit: &Limit) -> Vec<f64> {
    let (own, other) = (translation.own, translation.other);
    let of_name = |name: &String| counterpart(own, other, name);
    let properties: Vec<Option<&Target>> = problem.ground.properties.iter().map(of_name).collect();
    let mut excesses = vec![f64::NAN; other.data().rows().len()];
    for (&row, levels) in translation.rows.iter().zip(translation.nearest(&translation.rows).iter())
    {
        let is_known = std::cell::Cell::new(true);
        let value = |at: usize| {
            let found = match at.checked_sub(properties.len()) {
                Some(at) => levels.get(at).map(|&level| own.space().options()[at].value(level)),
                None => properties[at]
                    .map(|property| property.values[row as usize])
                    .filter(|value| !value.is_nan())
                    .map(Value::Number),
            };
            is_known.set(is_known.get() && found.is_some());
            found.unwrap_or(Value::Null)
        };
        let margin = limit.margin(&value).ok().filter(|_| is_known.get());
        excesses[row as usize] = margin.map_or(f64::NAN, |margin| -margin);
    }
    excesses
}

/// Those of the best rows of each context that are candidates.
fn best_points(
    translation: &Translation,
    problem: &Problem,
    axes: &Axes,
    cost: impl Fn(u32) -> f64,
) -> Result<Vec<Point>> {
    let best = translation.by_context().into_iter().flat_map(|(_, rows)| {
        let measured = rows.into_iter().filter(|&row| !cost(row).is_nan());
        measured.k_smallest_by(BEST_ROWS, |&a, &b| cost(a).total_cmp(&cost(b)).then(a.cmp(&b)))
    });
    let (ground, nearest) = (&problem.ground, translation.nearest(&best.collect_vec()));
    let rows = ground.rows(nearest.iter().map(|row| {
        let mut row = row.to_vec();
        row.resize(ground.space.options().len(), 0);
        ground.contexts.place(&row, 0)
    }));
    let broken = ground.space.broken_rules(&rows);
    let valid = problem.admitted(&rows)?.into_iter().filter(|&at| broken[at as usize].is_none());
    Ok(valid.map(|at| axes.point(rows.row(at as usize))).collect())
}

impl Advice {
    /// `None` without related data. A replay is tested on all rows of its table.
    pub fn new(
        input: &Handle<Dataset>,
        others: &[Handle<Dataset>],
        problem: &Problem,
        axes: &Axes,
        is_replay: bool,
    ) -> Result<Option<Self>> {
        let signs = problem.objectives.iter().map(|objective| objective.sign);
        let signs = signs.chain(problem.limits.iter().map(|_| 1.0));
        let mut quantities = signs.map(|sign| (Vec::new(), sign)).collect_vec();
        let (mut known, mut notes) = (Vec::new(), Vec::new());
        for other in others {
            let translation = Translation::new(input, other, false)?;
            let of_objective = |at: usize| {
                let name = &problem.objectives[at].property;
                // A program's properties have no other name by which to know the target.
                let is_only = problem.objectives.len() == 1 && !is_replay;
                let lone = other
                    .data()
                    .target()
                    .filter(|it| is_only && !problem.ground.properties.contains(&it.name));
                counterpart(input, other, name).or(lone)
            };
            let found = (0..problem.objectives.len()).map(of_objective).collect_vec();
            if found.iter().all(Option::is_none) {
                return Err(related::lack_of(&problem.objectives[0].property).into());
            }
            let (of_objectives, of_limits) = quantities.split_at_mut(found.len());
            for (property, (contexts, sign)) in found.into_iter().zip(of_objectives) {
                let Some(Target { values, .. }) = property else { continue };
                contexts.extend(related::contexts(&translation, values)?);
                known.extend(best_points(&translation, problem, axes, |row| {
                    *sign * values[row as usize]
                })?);
            }
            for objective in &problem.objectives {
                notes.extend(related::vet(&translation, &objective.property, &|_| is_replay)?);
            }
            for (limit, (contexts, _)) in problem.limits.iter().zip(of_limits) {
                let values = excesses(&translation, problem, limit);
                contexts.extend(related::contexts(&translation, &values)?);
            }
        }
        notes.dedup();
        let advice = Self { input: input.clone(), axes: axes.clone(), quantities, known, notes };
        Ok((!others.is_empty()).then_some(advice))
    }

    pub fn search(&self, candidates: Candidates, settings: Settings) -> Result<Search> {
        // A space that is not listed asks thousands of times.
        let is_hurried = matches!(candidates, Candidates::Space(_));
        let related = |(contexts, sign): &(Vec<Context>, f64)| {
            let related = (!contexts.is_empty()).then(|| Related::new(contexts.clone(), true))?;
            Some((if is_hurried { related.hurried() } else { related }, *sign))
        };
        let quantities = self.quantities.iter().map(related).collect();
        let guide = Expectations { input: self.input.clone(), axes: self.axes.clone(), quantities };
        Ok(Search::guided(candidates, settings, Box::new(guide), self.known.clone())?)
    }
}

impl Guide for Expectations {
    fn expect(&self, points: &[Point]) -> Vec<Vec<Vec<f64>>> {
        let space = self.input.space();
        let mut rows = Configurations::new(space.all_options());
        for point in points {
            let row = self.axes.configuration(point).expect("a search stays in its space");
            rows.push(&row[..space.options().len()]);
        }
        let features = self.input.encoding().features(space, &rows);
        let signed = |(related, sign): &(Related, f64)| {
            let mut values = related.estimates(&features);
            values.iter_mut().flatten().for_each(|value| *value *= sign);
            values
        };
        self.quantities.iter().map(|it| it.as_ref().map(signed).unwrap_or_default()).collect()
    }
}
