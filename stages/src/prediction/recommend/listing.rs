//! Which of the candidates are listed, and as what table.

use anyhow::Result;
use itertools::Itertools;
use knobwise_frame::{Column, Frame};
use knobwise_learners::{Interval, suggest};
use knobwise_wording::{Message, message};

use super::judge::{Judge, Judged};
use super::search::{Search, Standing, spread};
use super::variants;
use crate::data::dataset::option_columns;
use crate::prediction::predict::Predicted;

/// What makes a configuration worth listing.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The sign is 1 if higher values are better, else -1.
    Value {
        sign: f64,
    },
    Knowledge,
}

impl Goal {
    /// The best that a row may turn out to be, with the share `left` of its uncertainty.
    pub fn promise(self, row: Interval, left: f64) -> f64 {
        match self {
            Self::Value { sign } => {
                let hope = if sign > 0.0 { row.high } else { row.low };
                sign * (row.predicted + left * (hope - row.predicted))
            }
            Self::Knowledge => {
                left * (row.high - row.low)
                    / row.high.abs().max(row.low.abs()).max(f64::MIN_POSITIVE)
            }
        }
    }
}

/// Up to `count` rows that are expected to meet the limits, and that are no variants of each other.
pub(super) fn best(
    judge: &Judge,
    search: &Search,
    found: &Judged,
    count: usize,
    goal: Goal,
    notes: &mut Vec<Message>,
) -> Vec<u32> {
    let is_front = judge.objectives.len() > 1;
    let mut ordered = if is_front {
        search.front(found)
    } else {
        search.top(found, found.margins.len(), |row| goal.promise(row, 0.0))
    };
    ordered.retain(|&row| found.margins[row as usize] >= 0.0);
    let (options, is_effective) =
        (judge.model.sample().space().options(), variants::effective_options(judge, found));
    let plain = ordered.iter().copied().take(count).collect_vec();
    // Leaving out variants must not make room for guesses or likely failures.
    let standings = search.standings(found);
    let worst = plain.iter().map(|&row| standings[row as usize]).max();
    ordered.retain(|&row| Some(standings[row as usize]) <= worst);
    let most = if is_front { usize::MAX } else { count };
    let distinct = variants::distinct(ordered, &found.first, options, &is_effective, most);
    if is_front {
        notes.extend((distinct.len() > count).then(|| message!("these are {count} of the {} configurations on the predicted front", distinct.len(); "raise `count` for all")));
        return spread(&distinct, count);
    }
    let varies = |index: usize| !found.first.configurations.column(index).all_equal();
    let idle =
        options.iter().enumerate().filter(|&(index, _)| !is_effective[index] && varies(index));
    let idle = knobwise_wording::listed(idle.map(|(_, option)| &option.name));
    notes.extend((distinct != plain && !idle.is_empty()).then(|| {
        message!(
            "variants that differ only in {idle} are left out, since those make little difference"
        )
    }));
    distinct
}

/// Context is not recommended, so it has no column.
pub(super) fn columns(judge: &Judge, listed: &Judged, with_bounds: bool) -> Result<Vec<Column>> {
    let (sample, rows) = (judge.model.sample(), &listed.first.configurations);
    let context = rows.project(sample.data().context());
    let encoding = &sample.encoding().as_numbers(sample.space());
    let context =
        option_columns(sample.space(), encoding, &context).map(|column| column.name).collect_vec();
    let mut columns = vec![Column::new("rank", 1..=rows.len())];
    for column in listed.first.columns(judge.first_model(), encoding, with_bounds)? {
        let is_first_objective = column.name == judge.properties[0].0;
        columns.extend(Some(column).filter(|column| !context.contains(&column.name)));
        let further =
            judge.properties[1..].iter().zip(&listed.further).filter(|_| is_first_objective);
        columns
            .extend(further.map(|((name, _), values)| Column::new(name, values.iter().copied())));
    }
    // Two columns of one name fail the cell.
    Frame::copy_of(&columns)?;
    Ok(columns)
}

/// Up to `count` varied rows that are not measured yet.
pub(super) fn batch(search: &Search, found: &Judged, count: usize, goal: Goal) -> Vec<u32> {
    let (standings, mut chosen) = (search.standings(found), Vec::new());
    for standing in [Standing::Sound, Standing::LikelyToFail] {
        let is_open = |&row: &u32| {
            !found.first.is_measured[row as usize] && standings[row as usize] == standing
        };
        let rows: Vec<u32> = (0..standings.len() as u32).filter(is_open).collect();
        let Predicted { features, values, .. } = found.first.take(&rows);
        let picks =
            suggest(&features, &values, count - chosen.len(), |row, left| goal.promise(row, left));
        chosen.extend(picks.into_iter().map(|pick| rows[pick as usize]));
    }
    chosen
}
