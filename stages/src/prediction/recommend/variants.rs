//! Telling configurations that really differ from variants of one.

use std::collections::HashMap;

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_space::{ConfigOption, Configurations};

use super::judge::{Judge, Judged};
use crate::prediction::learn::Fitted;
use crate::prediction::predict::Predicted;

/// How many configurations each option is changed in.
const PROBED: usize = 100;
/// An option is idle if it moves every property by less than this share of what the strongest does.
const IDLE_BELOW: f64 = 0.02;
/// How many measurements are searched for pairs, and how far their signs must be from chance.
const MOST_PAIRED: usize = 5000;
const CLEAR_DEVIATIONS: f64 = 2.5;
/// Into how many parts a range is cut. Values within one are variants.
const PARTS: f64 = 10.0;

/// For each option, whether a change of it alone makes a difference to the predictions of `found`.
pub(super) fn effective_options(judge: &Judge, found: &Judged) -> Vec<bool> {
    let (all, mut random) = (&found.first.configurations, Random::new(0, "variants"));
    let mut is_effective = vec![false; all.options().len()];
    let mut probed = (0..all.len() as u32).collect_vec();
    random.thin(&mut probed, PROBED);
    let base = all.take(&probed);
    let changed = |option: usize| {
        let (mut rows, levels) = (
            Configurations::new(all.options().to_vec()),
            all.column(option).unique().collect_vec(),
        );
        for row in base.iter() {
            let (mut row, own) =
                (row.to_vec(), levels.iter().position(|&level| level == row[option]).unwrap_or(0));
            row[option] =
                levels[(own + 1 + random.below((levels.len() - 1).max(1))) % levels.len()];
            rows.push(&row);
        }
        rows
    };
    let changed = (0..is_effective.len()).map(changed).collect_vec();
    for (_, model) in &judge.properties {
        let (model, sample) = (model.as_ref().unwrap_or(judge.model), judge.model.sample());
        let predict = |rows| {
            model.predict(
                &sample.encoding().features(sample.space(), &judge.contexts.spread(rows)),
                None,
            )
        };
        // An outside learner has answered only for valid configurations.
        let Ok(predicted) =
            [&base].into_iter().chain(&changed).map(predict).try_collect::<_, Vec<_>, _>()
        else {
            return vec![true; is_effective.len()];
        };
        let effect =
            |after: &Vec<_>| predicted[0].iter().zip(after).map(relative_change).sum::<f64>();
        let effects = predicted[1..].iter().map(effect).collect_vec();
        let strongest = effects.iter().copied().fold(0.0, f64::max);
        is_effective
            .iter_mut()
            .zip(effects)
            .for_each(|(is, effect)| *is |= effect >= IDLE_BELOW * strongest);
    }
    for (option, is) in is_effective.iter_mut().enumerate() {
        *is = *is || is_measured_to_matter(judge.first_model(), option);
    }
    is_effective
}

/// A small effect is real if measurements that differ only in the option agree on its direction.
fn is_measured_to_matter(model: &Fitted, option: usize) -> bool {
    let sample = model.sample();
    let (Ok(rows), Ok(target)) = (sample.measured_rows(), sample.target()) else { return false };
    let (mut last, mut rises, mut pairs) = (HashMap::new(), 0.0, 0.0);
    // Rows ascend, so those that differ only in the option come by its level.
    for &row in rows.iter().take(MOST_PAIRED) {
        let (mut others, value) =
            (sample.data().rows().row(row as usize).to_vec(), target.values[row as usize]);
        others[option] = 0;
        if let Some(before) = last.insert(others, value).filter(|&before| before != value) {
            (rises, pairs) = (rises + f64::signum(value - before), pairs + 1.0);
        }
    }
    rises * rises > CLEAR_DEVIATIONS.powi(2) * pairs
}

fn relative_change(
    (before, after): (&knobwise_learners::Interval, &knobwise_learners::Interval),
) -> f64 {
    let (before, after) = (before.predicted, after.predicted);
    (after - before).abs() / (after.abs() + before.abs()).max(f64::MIN_POSITIVE)
}

/// The first of `ordered` for each of at `most` combinations of the effective options.
pub(super) fn distinct(
    ordered: Vec<u32>,
    rows: &Predicted,
    options: &[ConfigOption],
    is_effective: &[bool],
    most: usize,
) -> Vec<u32> {
    let kind = |&row: &u32| {
        let levels = rows.configurations.row(row as usize).iter().zip(options).zip(is_effective);
        levels
            .filter(|(_, is)| **is)
            .map(|((&level, option), _)| part_of(option, level))
            .collect_vec()
    };
    ordered.into_iter().unique_by(kind).take(most).collect()
}

fn part_of(option: &ConfigOption, level: u32) -> i64 {
    match (option.range(), option.value(level)) {
        (Some(range), knobwise_expr::Value::Number(value)) if option.is_on(level) => {
            let scale = |value: f64| if option.is_log() { libm::log(value) } else { value };
            let (low, high) = range.ends();
            (PARTS * (scale(value) - scale(low)) / (scale(high) - scale(low))).min(PARTS - 1.0)
                as i64
        }
        (Some(_), _) => -1,
        _ => level.into(),
    }
}
