//! `recommend`: the best configurations by a model, and which to measure next.

pub(crate) mod direction;
mod judge;
mod listing;
mod search;
mod variants;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{
    Cell, Condition, Declaration, Group, Method, Output, Param, Parameters, Registry, Type, choice,
    parameters,
};
use knobwise_expr::Expr;
use knobwise_wording::{Message, message, require};

use crate::analysis::results::metrics::Better;
use crate::data::dataset::{Dataset, RECOMMENDATION};
use crate::goals::{Goals, Objective};
use crate::prediction::learn::{FITTED, Fitted};
use crate::prediction::predict::Predicted;
use crate::shared_parameters::share;
use judge::Judge;
use listing::{Goal, batch, best, columns};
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
        goals: Goals = Goals::declared(),
        seed: u64 = Param::seed(),
        goal: Option<Purpose> = Purpose::TYPE
            .about("With `optimum`, those whose intervals reach furthest in the better direction. With `accuracy`, those whose intervals are relatively widest.")
            .default("optimum"),
        interval: Option<f64> = share().about("Adds the bounds of prediction intervals of this level."),
    }
}

impl Method for Recommend {
    type Parameters = Request;

    fn declaration(&self) -> Declaration {
        let common = Declaration::new(
            "recommend",
            "Lists valid configurations that a model finds worth using, or worth measuring.",
        )
        .version(6)
        .input(&FITTED)
        .told(crate::statements::RECOMMENDATION)
        .output(&RECOMMENDATION)
        .reported(&crate::sections::RECOMMENDATIONS)
        .columns(&["rank", "measured", "unseen", "low", "high", "tuning"])
        .more_columns("the options, the objectives and the limited properties");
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

    fn check(&self, Request { better, goals, .. }: &Request) -> Result<(), Message> {
        let objectives = goals.minimize.len() + goals.maximize.len();
        require!(better.is_none() || objectives == 0, "better" => "`minimize` and `maximize` give the direction already"; "remove `better`");
        require!(*self == Self::Best || objectives < 2, "method" => "`next` takes one objective"; "use `optimize` to search for a front");
        Ok(())
    }

    fn run(&self, cell: &Cell, request: Request) -> Result<Output> {
        let (model, count, level) = (cell.input::<Fitted>(0)?, request.count, request.interval);
        let (sample, is_next) = (model.sample(), *self == Self::Next);
        let (judge, conditions) = request.judge(&model)?;
        // Contexts need not share their configurations.
        let gathered = sample.space().gathered_in_first(&judge.contexts.levels);
        let restricted = (!conditions.is_empty())
            .then(|| gathered.as_ref().unwrap_or(sample.space()).restrict(&Expr::all(conditions)))
            .transpose()
            .map_err(
                |error| message!("where" => "`where` is a condition on the options: {error}"),
            )?;
        let goal = match request.goal {
            Some(Purpose::Accuracy) => Goal::Knowledge,
            _ => Goal::Value { sign: -judge.objectives[0].sign },
        };
        let search = Search::new(
            &judge,
            restricted.as_ref().unwrap_or(sample.space()),
            request.seed,
            is_next,
        );
        let (found, mut notes) =
            search.candidates(level.filter(|_| is_next), |row| goal.promise(row, 1.0))?;
        let chosen = match is_next {
            true => batch(&search, &found, count, goal),
            false => best(&judge, &search, &found, count, goal, &mut notes),
        };
        let stated = |model: &Fitted, rows| Predicted::stated(model, rows, level);
        let listed = judge.judge(&found.first.configurations.take(&chosen), &stated)?;
        let rows = listed.margins.len();
        notes.extend((rows < count).then(|| message!("only {rows} configurations qualify")));
        notes.extend(search.standings(&listed).contains(&Standing::LikelyToFail).then(|| {
            message!("the last of these are like configurations that failed, and are listed for want of others")
        }));
        notes.extend(listed.first.unseen_note().map(Message::from));
        notes.extend(sample.space().lacks_combinations().then(|| {
            message!("it chooses only among the configurations that were measured"; "give `load` a `model` of all valid ones, and leave out `space: measured`")
        }));
        let measurable = judge.contexts.spread(&listed.first.configurations);
        let result = Dataset::sample(sample, sample.encoding().clone(), measurable);
        Ok(Output::new(result.shown_as(columns(&judge, &listed, level.is_some())?))
            .with_notes(notes))
    }
}

impl Request {
    /// With the conditions that its candidates satisfy.
    fn judge<'a>(&self, model: &'a Fitted) -> Result<(Judge<'a>, Vec<Expr>)> {
        let (sample, target) = (model.sample(), &model.sample().target()?.name);
        let properties =
            sample.data().properties().map(|property| property.name.as_str()).collect_vec();
        let mut objectives = self.goals.objectives(&properties)?;
        if objectives.is_empty() {
            // For accuracy, any direction will do.
            let better = self
                .better
                .or(self.goal.filter(|goal| *goal == Purpose::Accuracy).map(|_| Better::Lower));
            objectives.push(Objective {
                property: target.clone(),
                sign: -direction::sign(better, target)?,
            });
        }
        let (on_options, limits) = self.goals.conditions(&properties);
        let given =
            self.r#where.iter().flat_map(|condition| condition.conjuncts()).chain(on_options);
        let is_context = |name: &str| {
            sample
                .space()
                .find_option(name)
                .is_ok_and(|option| sample.data().context().contains(&option))
        };
        let (on_context, mut conditions): (Vec<_>, Vec<_>) =
            given.partition(|part| part.names().into_iter().any(is_context));
        if let Some(mixed) =
            on_context.iter().find(|part| !part.names().into_iter().all(is_context))
        {
            return Err(message!("where" => "`{mixed}` names both context and options"; "join conditions on them with `and`").into());
        }
        let judge = Judge::new(model, objectives, &limits, on_context)?;
        conditions
            .extend(judge.first_context().chain(sample.encoding().restriction(sample.space())));
        Ok((judge, conditions))
    }
}
