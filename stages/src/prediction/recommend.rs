//! `recommend`: the best configurations by a model, and which to measure next.

mod direction;
mod search;

use anyhow::{Context, Result};
use knobwise_engine::{Arguments, Cell, Declaration, Method, Output, Param, Registry, Type};
use knobwise_expr::Expr;
use knobwise_frame::{Column, Frame};
use knobwise_learners::{Interval, suggest};

use crate::params::interval_param;
use crate::prediction::learn::{FITTED, Fitted};
use crate::prediction::predict::Predicted;
use search::{Search, Standing};

pub fn register(registry: &mut Registry) {
    registry.add(Recommend::Best).add(Recommend::Next);
}

#[derive(Clone, Copy, PartialEq)]
enum Recommend {
    Best,
    Next,
}

/// What makes a configuration worth listing.
#[derive(Clone, Copy)]
enum Goal {
    /// The sign is 1 if higher values are better, else -1.
    Value {
        sign: f64,
    },
    Knowledge,
}

impl Goal {
    /// The best that a row may turn out to be, with the share `left` of its uncertainty.
    fn promise(self, row: Interval, left: f64) -> f64 {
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

impl Method for Recommend {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let common = Declaration::new(
            "recommend",
            "Lists valid configurations that a model finds worth using, or worth measuring.",
        )
        .version(2)
        .input(&FITTED)
        .params([
            Param::new("count", Type::Integer { min: 1, max: 10_000 }, "How many to list.")
                .default(5),
            Param::new(
                "where",
                Type::Expression,
                "A condition on the options that they must satisfy.",
            ),
            Param::new(
                "better",
                Type::Choice(&["lower", "higher"]),
                "Which direction of the target is better. Only a target named like a cost, such as `wall_time`, can do without it.",
            ),
            Param::seed(),
        ])
        .columns(&["rank", "measured", "unseen", "low", "high", "tuning"])
        .more_columns("the options and the target");
        match self {
            Self::Best => common
                .method(
                    "best",
                    "Those with the best values: measured where sampled, else predicted.",
                )
                .by_default()
                .params([interval_param("Adds the bounds of prediction intervals of this level.")]),
            Self::Next => {
                let goal = "With `optimum`, those whose intervals reach furthest in the better direction. With `accuracy`, those whose intervals are relatively widest.";
                common.method("next", "A varied batch of unsampled ones to measure next. It needs a model that gives intervals.").params([
                    Param::new("goal", Type::Choice(&["optimum", "accuracy"]), goal).default("optimum"),
                    interval_param("The level of the intervals. A higher one explores more.").default(0.95),
                ])
            }
        }
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (model, params) = (cell.input::<Fitted>(0)?, cell.params);
        let (count, level): (usize, Option<f64>) = (params.get("count"), params.get("interval"));
        let sample = model.sample();
        let conditions: Vec<Expr> = params
            .expression("where")
            .into_iter()
            .chain(sample.encoding().restriction(sample.space()))
            .collect();
        let restricted = (!conditions.is_empty())
            .then(|| sample.space().restrict(&Expr::all(conditions)))
            .transpose()
            .context("`where` is a condition on the options")?;

        let is_next = *self == Self::Next;
        let goal = if is_next && params.value("goal") == "accuracy" {
            Goal::Knowledge
        } else {
            Goal::Value { sign: direction::sign(params, &sample.target()?.name)? }
        };
        let space = restricted.as_ref().unwrap_or(sample.space());
        let search = Search::new(&model, space, params.get("seed"), is_next);
        let (found, mut notes) =
            search.candidates(level.filter(|_| is_next), |row| goal.promise(row, 1.0))?;
        let chosen = if is_next {
            batch(&search, &found, count, goal)
        } else {
            search.top(&found, count, |row| goal.promise(row, 0.0))
        };
        let listed = Predicted::stated(&model, found.configurations.take(&chosen), level)?;
        let rows = listed.values.len();
        notes.extend((rows < count).then(|| format!("only {rows} configurations qualify")));
        notes.extend(search.standings(&listed).contains(&Standing::LikelyToFail).then(|| {
            "the last of these are like configurations that failed, and are listed for want of others".into()
        }));
        notes.extend(listed.unseen_note());
        let columns =
            [vec![Column::new("rank", 1..=rows)], listed.columns(&model, level.is_some())?]
                .concat();
        Ok(Output::new(Frame::new(columns)?).with_notes(notes))
    }
}

/// Up to `count` varied rows that are not measured yet.
fn batch(search: &Search, found: &Predicted, count: usize, goal: Goal) -> Vec<u32> {
    let (standings, mut chosen) = (search.standings(found), Vec::new());
    for standing in [Standing::Sound, Standing::LikelyToFail] {
        let is_open =
            |&row: &u32| !found.is_measured[row as usize] && standings[row as usize] == standing;
        let rows: Vec<u32> = (0..standings.len() as u32).filter(is_open).collect();
        let Predicted { features, values, .. } = found.take(&rows);
        let picks =
            suggest(&features, &values, count - chosen.len(), |row, left| goal.promise(row, left));
        chosen.extend(picks.into_iter().map(|pick| rows[pick as usize]));
    }
    chosen
}
