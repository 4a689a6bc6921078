//! How good a model, a sample, a match or a replayed search is.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{Stacked, Words};
use knobwise_wording::{counted, rounded};

use super::phrases::{Row, argument};

/// Every run reads this many results at most.
const MOST_CELLS: usize = 5_000;

/// The main score of each kind of input: its column, what it is, and the factor and unit to show it with.
const SCORES: [(&str, &str, f64, &str); 6] = [
    ("mape", "the models' mean relative error (MAPE)", 1.0, "%"),
    ("mae", "the models' mean absolute error (MAE)", 1.0, ""),
    ("f1", "the agreement with the reference subgroups (F1, at best 1)", 1.0, ""),
    ("regret", "the last distance from the optimum", 1.0, "%"),
    ("hypervolume", "the last share of the true front's hypervolume", 100.0, "%"),
    ("coverage", "the share of the combinations that a sample holds", 100.0, "%"),
];

pub(super) fn tell(step: Reported) -> Result<Words> {
    let cells = step.done();
    if cells.len() > MOST_CELLS {
        let line = format!(
            "There are {} scores; a step of `rank` or `summarize` can sum them up.",
            cells.len()
        );
        return Ok(vec![line].into());
    }
    let Stacked { frame, origins, .. } = step.evaluation.stack(&cells)?;
    // A replay has a row for each trial.
    let lasts = (0..origins.len()).filter(|&row| origins.get(row + 1) != Some(&origins[row]));
    let frame = frame.take(&lasts.map(|row| row as u32).collect_vec());
    let main = SCORES.into_iter().find(|(column, ..)| frame.filled(column).is_ok_and(|it| it > 0));
    let Some((column, meaning, factor, unit)) = main else {
        return Ok(vec!["There is nothing to score.".to_owned()].into());
    };
    let amount = |value: f64| {
        // Rounding must not make a nearly complete cover look complete.
        let is_nearly_all = factor > 1.0 && (0.9995..1.0).contains(&value);
        if is_nearly_all {
            format!("over 99.9{unit}")
        } else {
            format!("{}{unit}", rounded(value * factor))
        }
    };
    let values =
        frame.numbers(column)?.into_iter().flatten().sorted_by(f64::total_cmp).collect_vec();
    let mut line = match values[..] {
        [only] if cells.len() == 1 => of_one(Row { frame: &frame, at: 0 }, column, &amount(only)),
        _ => {
            let (count, all) = (values.len(), cells.len());
            let median = values[(count - 1) / 2].midpoint(values[count / 2]);
            let [low, median, high] = [values[0], median, values[count - 1]].map(amount);
            let over = if count < all {
                format!("the {count} of {all} cells that have one")
            } else {
                counted(all, "cell")
            };
            format!(
                "Over {over}, {meaning} has a median of {median}, and ranges from {low} to {high}."
            )
        }
    };
    let is_seen = |&cell: &usize| argument(step, cell, "test").is_some_and(|rows| rows != "rest");
    if cells.iter().any(is_seen)
        || frame
            .values("tuning")
            .is_ok_and(|it| it.iter().any(|it| it.to_string() == "on-test-rows"))
    {
        line += " Rows that were used in learning count too, so expect larger errors on new ones.";
    }
    Ok(vec![line].into())
}

fn of_one(row: Row, column: &str, amount: &str) -> String {
    let count = |column, noun| counted(row.number(column).unwrap_or_default() as usize, noun);
    match column {
        "mape" | "mae" => {
            let explained = match row.number("r2") {
                Some(share) if share <= 0.0 => {
                    " That is no better than always guessing the mean.".into()
                }
                Some(share) => format!(
                    " The model explains {}% of their variance.",
                    (1000.0 * share).floor() / 10.0
                ),
                None => String::new(),
            };
            format!(
                "After learning from {}, the predictions for {} are off by {amount} on average.{explained}",
                count("train_rows", "row"),
                count("test_rows", "test row")
            )
        }
        "f1" => format!(
            "The match recovers {} of {}, with a mean agreement (F1, at best 1) of {amount}.",
            row.text("recovered"),
            count("references", "reference subgroup")
        ),
        "regret" if row.number(column) == Some(0.0) => {
            format!("The search has found the optimum within {}.", count("trial", "trial"))
        }
        "regret" => format!(
            "After {}, the best is {amount} worse than the optimum.",
            count("trial", "trial")
        ),
        "hypervolume" => format!(
            "After {}, the search has {amount} of the true front's hypervolume.",
            count("trial", "trial")
        ),
        _ => format!(
            "The sample holds {} of {} ({amount}).",
            row.text("covered"),
            count("combinations", "possible combination")
        ),
    }
}
