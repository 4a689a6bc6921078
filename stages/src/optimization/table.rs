//! The trials of a search as a table, and as measured data.

use itertools::Itertools;
use knobwise_data::Data;
use knobwise_frame::Column;
use knobwise_space::Encoding;
use knobwise_wording::{Message, refuse};

use super::confirmation::{Confirmation, Estimate};
use super::problem::Problem;
use super::trials::{Trial, Trials};
use crate::data::dataset::option_columns;
use crate::outside::Record;
use crate::shared_parameters::Reach;

pub(super) const COLUMNS: [&str; 10] = [
    "trial",
    "failure",
    "best",
    "on_front",
    "winner",
    "reason",
    "expected",
    "gain",
    "gain_low",
    "gain_high",
];

fn options(problem: &Problem, trials: &[Trial]) -> Vec<Column> {
    let ground = &problem.ground;
    let rows =
        ground.rows(trials.iter().map(|trial| &trial.configuration)).project(&ground.settable());
    option_columns(&ground.space, &Encoding::default(), &rows).collect()
}

/// Called first, so that no search ends in a table that cannot be built.
pub(super) fn check_names(problem: &Problem) -> Result<(), Message> {
    let names = options(problem, &[]).into_iter().map(|column| column.name);
    let names = names.chain(problem.ground.properties.clone()).chain(COLUMNS.map(Into::into));
    if let Some(name) = { names }.duplicates().next() {
        refuse!("the table of trials would have two columns named `{name}`"; "rename the option or the property");
    }
    Ok(())
}

pub(super) fn columns(
    problem: &Problem,
    trials: &Trials,
    confirmation: Option<&Confirmation>,
) -> Vec<Column> {
    let [trial, failure, best, on_front, winner, reason, expected, gains @ ..] = COLUMNS;
    let (own, ground) = (trials.own(), &problem.ground);
    let mut columns = vec![Column::new(trial, 1..=own.len())];
    columns.extend(options(problem, own));
    let objectives = problem.objectives.iter().map(|objective| &objective.property);
    for name in objectives.chain(&ground.properties).unique() {
        let value =
            |trial: &Trial| Some(trial.assessment.values.as_ref().ok()?[ground.position(name)]);
        columns.push(Column::new(
            name,
            own.iter().map(|trial| value(trial).filter(|value| !value.is_nan())),
        ));
    }

    let so_far = trials.all.iter().scan(None, |least: &mut Option<f64>, trial| {
        *least =
            least.iter().chain(trial.feasible().map(|values| &values[0])).copied().reduce(f64::min);
        Some(least.map(|least| least * problem.objectives[0].sign))
    });
    let (positions, front, first) =
        (trials.earlier..trials.all.len(), trials.front(), trials.winner());
    columns.extend([
        Column::new(failure, own.iter().map(|trial| trial.assessment.values.clone().err())),
        Column::new(best, so_far.skip(trials.earlier)),
        Column::new(on_front, positions.clone().map(|at| front.binary_search(&at).is_ok())),
        Column::new(winner, positions.clone().map(|at| first == Some(at))),
        Column::new(reason, own.iter().map(|trial| trial.reason.as_str())),
        Column::new(expected, own.iter().map(|trial| trial.expected)),
    ]);
    if let Some(&Confirmation::Held { gain: Some((Estimate { value, low, high }, true)), .. }) =
        confirmation
    {
        let at_winner =
            |number: f64| positions.clone().map(move |at| (first == Some(at)).then_some(number));
        columns.extend(
            gains
                .into_iter()
                .zip([value, low, high])
                .map(|(name, number)| Column::new(name, at_winner(number))),
        );
    }
    columns
}

/// A row for each trial in each context. The first objective is the target.
pub(super) fn data(problem: &Problem, trials: &Trials, reach: Reach) -> Data {
    let (ground, target) = (&problem.ground, &problem.objectives[0].property);
    let has_target = |trial: &&Trial| {
        let mut runs = trial.measured.iter().flat_map(|measured| &measured.runs);
        runs.all(|run| !run.values[ground.position(target)].is_nan())
    };
    let own = trials.own().iter().filter(has_target).collect_vec();
    let rows = ground.rows(own.iter().flat_map(|trial| ground.contexts.each(&trial.configuration)));
    let record = Record {
        properties: ground.properties.iter().map(String::as_str).collect(),
        measured: own.iter().flat_map(|trial| trial.measured.clone()).collect(),
        target,
        average: ground.average,
    };
    record
        .data(&ground.space, reach, ground.encoding.clone(), &rows)
        .with_context(ground.contexts.options.clone())
}
