//! `recommend`: the best configurations by a model, and which to measure next.

mod direction;
mod search;

use anyhow::Result;
use knobwise_engine::{
    Cell, Condition, Declaration, Group, Method, Output, Param, Parameters, Registry, Type, choice,
    parameters,
};
use knobwise_expr::Expr;
use knobwise_frame::{Column, Frame};
use knobwise_learners::{Interval, suggest};
use knobwise_wording::message;

use crate::analysis::results::metrics::Better;
use crate::prediction::learn::{FITTED, Fitted};
use crate::prediction::predict::Predicted;
use crate::shared_parameters::share;
use search::{Search, Standing};

pub fn register(registry: &mut Registry) {
    registry.add(Recommend::Best).add(Recommend::Next);
}

#[derive(Clone, Copy, PartialEq)]
enum Recommend {
    Best,
    Next,
}

choice! {
    enum Purpose { Optimum = "optimum", Accuracy = "accuracy" }
}

parameters! {
    struct Request {
        count: usize = Type::Integer { min: 1, max: 10_000 }.about("How many to list.").default(5),
        r#where: Option<Condition> =
            Type::Expression.about("A condition on the options that they must satisfy."),
        better: Option<Better> = Type::Choice(&["lower", "higher"])
            .about("Which direction of the target is better. Only a target named like a cost, such as `wall_time`, can do without it."),
        seed: u64 = Param::seed(),
        goal: Option<Purpose> = Purpose::TYPE
            .about("With `optimum`, those whose intervals reach furthest in the better direction. With `accuracy`, those whose intervals are relatively widest.")
            .default("optimum"),
        interval: Option<f64> = share().about("Adds the bounds of prediction intervals of this level."),
    }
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
    type Parameters = Request;

    fn declaration(&self) -> Declaration {
        let common = Declaration::new(
            "recommend",
            "Lists valid configurations that a model finds worth using, or worth measuring.",
        )
        .version(2)
        .input(&FITTED)
        .columns(&["rank", "measured", "unseen", "low", "high", "tuning"])
        .more_columns("the options and the target");
        match self {
            Self::Best => common
                .method(
                    "best",
                    "Those with the best values: measured where sampled, else predicted.",
                )
                .by_default(),
            Self::Next => common.method("next", "A varied batch of unsampled ones to measure next. It needs a model that gives intervals."),
        }
    }

    fn parameters(&self) -> Group {
        let mut parameters = Request::declared();
        if *self == Self::Best {
            parameters.0.retain(|param| param.name != "goal");
            return parameters;
        }
        let about = "The level of the intervals. A higher one explores more.";
        parameters.with("interval", |param| Param { about, ..param }.default(0.95))
    }

    fn run(&self, cell: &Cell, request: Request) -> Result<Output> {
        let (model, count, level) = (cell.input::<Fitted>(0)?, request.count, request.interval);
        let sample = model.sample();
        let conditions: Vec<Expr> = (request.r#where.map(|condition| condition.0).into_iter())
            .chain(sample.encoding().restriction(sample.space()))
            .collect();
        let restricted = (!conditions.is_empty())
            .then(|| sample.space().restrict(&Expr::all(conditions)))
            .transpose()
            .map_err(
                |error| message!("where" => "`where` is a condition on the options: {error}"),
            )?;

        let is_next = *self == Self::Next;
        let goal = if request.goal == Some(Purpose::Accuracy) {
            Goal::Knowledge
        } else {
            Goal::Value { sign: direction::sign(request.better, &sample.target()?.name)? }
        };
        let space = restricted.as_ref().unwrap_or(sample.space());
        let search = Search::new(&model, space, request.seed, is_next);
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
