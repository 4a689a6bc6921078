//! What the models expect of configurations: every property that matters, over all contexts.

use anyhow::Result;
use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_learners::Interval;
use knobwise_space::Configurations;
use knobwise_wording::{message, require};

use crate::contexts::{Contexts, over_contexts};
use crate::goals::{Limit, Objective};
use crate::prediction::learn::Fitted;
use crate::prediction::predict::Predicted;

/// How one model's table is made.
pub(super) type Predict<'a> = &'a dyn Fn(&Fitted, Configurations) -> Result<Predicted>;

pub(super) struct Judge<'a> {
    /// The step's input.
    pub model: &'a Fitted,
    pub objectives: Vec<Objective>,
    /// The objectives, then the other properties that are limited. Each has a model of its own
    /// unless it is the target.
    pub properties: Vec<(String, Option<Fitted>)>,
    limits: Vec<Limit>,
    /// Those of the data that count.
    pub contexts: Contexts,
}

/// Configurations, which have the levels of the first context.
pub(super) struct Judged {
    /// Of the first objective.
    pub first: Predicted,
    /// The predictions of each further property.
    pub further: Vec<Vec<f64>>,
    /// At least 0 for a row that is expected to meet every limit in every context.
    pub margins: Vec<f64>,
}

impl Judged {
    /// Those of each property, the first objective's included.
    pub fn values(&self, row: usize) -> impl Iterator<Item = f64> {
        [self.first.values[row].predicted]
            .into_iter()
            .chain(self.further.iter().map(move |values| values[row]))
    }
}

impl<'a> Judge<'a> {
    /// `limits` name properties, and `on_context` only options of the context.
    pub fn new(
        model: &'a Fitted,
        objectives: Vec<Objective>,
        limits: &[Expr],
        on_context: Vec<Expr>,
    ) -> Result<Self> {
        let (data, space) = (model.sample().data(), model.sample().space());
        let named = objectives.iter().map(|objective| objective.property.as_str());
        let mut properties = Vec::new();
        for name in named.chain(limits.iter().flat_map(Expr::names)).unique() {
            if let Some((position, property)) =
                data.properties().find_position(|known| known.name == name)
            {
                properties.push((
                    name.to_owned(),
                    (position > 0).then(|| model.of_property(property)).transpose()?,
                ));
            }
        }
        let options = space.options().iter().map(|option| option.name.as_str());
        let names = properties.iter().map(|(name, _)| name.as_str()).chain(options).collect_vec();
        let limits = limits.iter().map(|test| Limit::new(test, &names)).try_collect()?;

        let mut contexts = Contexts::of(data);
        let each = contexts.spread(&data.rows().take(&[0]));
        let kept = space
            .filter(&Expr::all(on_context), &each)
            .map_err(|error| message!("where" => "{error}"))?;
        require!(!kept.is_empty(), "where" => "no context that was measured satisfies the condition"; "loosen it");
        contexts.levels = kept.into_iter().map(|at| contexts.levels[at as usize].clone()).collect();
        Ok(Self { model, objectives, properties, limits, contexts })
    }

    /// The tests that a row has the first context.
    pub fn first_context(&self) -> impl Iterator<Item = Expr> {
        let sample = self.model.sample();
        self.contexts.options.iter().zip(&self.contexts.levels[0]).map(|(&option, &level)| {
            let option = &sample.space().options()[option as usize];
            let value = match option.value(level) {
                Value::Text(text) => Expr::Text(text.into()),
                Value::Number(number) => Expr::Number(number),
                _ => Expr::Number(level.into()),
            };
            Expr::name(&option.name).compare(Comparison::Equal, value)
        })
    }

    pub fn first_model(&self) -> &Fitted {
        self.properties[0].1.as_ref().unwrap_or(self.model)
    }

    /// Leaves out the rows that are known to fail in some context.
    pub fn judge(&self, rows: &Configurations, predict: Predict) -> Result<Judged> {
        let (count, sample) = (self.contexts.count(), self.model.sample());
        let all = self.contexts.spread(rows);
        let works = |row: &u32| {
            (0..count)
                .all(|at| sample.data().failure(all.row(*row as usize * count + at)).is_none())
        };
        let all =
            self.contexts.spread(&rows.take(&(0..rows.len() as u32).filter(works).collect_vec()));
        let own = predict(self.first_model(), all.clone())?;
        let further = self.properties[1..].iter().map(|(_, model)| {
            let table =
                Predicted::widened(model.as_ref().unwrap_or(self.model), all.clone(), None)?;
            anyhow::Ok(table.values.iter().map(|value| value.predicted).collect_vec())
        });
        let further: Vec<_> = further.try_collect()?;
        let each = Judged { first: own, further, margins: Vec::new() };

        let mut margins = vec![f64::INFINITY; all.len() / count];
        for ((position, row), limit) in all.iter().enumerate().cartesian_product(&self.limits) {
            let values = each.values(position).collect_vec();
            let value = |at: usize| match at.checked_sub(values.len()) {
                Some(option) => sample.space().options()[option].value(row[option]),
                None => Value::Number(values[at]),
            };
            margins[position / count] = margins[position / count].min(limit.margin(&value)?);
        }
        if count == 1 {
            return Ok(Judged { margins, ..each });
        }
        let Judged { first, further, .. } = each;
        let interval = |each: &[Interval]| {
            let over =
                |end: fn(&Interval) -> f64| over_contexts(&each.iter().map(end).collect_vec());
            Interval {
                low: over(|one| one.low),
                predicted: over(|one| one.predicted),
                high: over(|one| one.high),
            }
        };
        let first = Predicted {
            values: first.values.chunks(count).map(interval).collect(),
            is_measured: first
                .is_measured
                .chunks(count)
                .map(|each| !each.contains(&false))
                .collect(),
            is_unseen: first.is_unseen.chunks(count).map(|each| each.contains(&true)).collect(),
            ..first.take(&(0..all.len() as u32).step_by(count).collect_vec())
        };
        let further =
            further.iter().map(|values| values.chunks(count).map(over_contexts).collect());
        Ok(Judged { first, further: further.collect(), margins })
    }
}
