//! What hypothesis tests, effect sizes and intervals show.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{Artifact, CellId, Parameters, Words};
use knobwise_frame::Scalar;
use knobwise_wording::rounded;

use super::phrases::{MOST_TOLD, Quantity, Row, argument, first_few, labels, method, within};
use crate::analysis::results::{Compared, Findings};

struct Tests<'a> {
    method: &'static str,
    metric: Quantity,
    /// What a one-sided test looks for.
    side: Option<&'a str>,
    /// The other column of a correlation, or the statistic of an interval.
    detail: String,
    /// For each row, its block and, if it is one treatment, that too.
    places: Vec<String>,
}

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let (findings, method) = (step.evaluation.load::<Findings>(cell)?, method(step, cell));
    let (compared, frame) =
        (Compared::read(&step.evaluation.graph.recipe(cell).arguments)?, findings.frame()?);
    let own = if ["spearman", "bootstrap"].contains(&method) { &compared.compare[..] } else { &[] };
    let tests = Tests {
        method,
        metric: Quantity::of(&compared.metric, findings.names()),
        side: argument(step, cell, "alternative").filter(|side| *side != "two-sided"),
        detail: match argument(step, cell, "with") {
            Some(column) => Quantity::of(column, findings.names()).name,
            None => argument(step, cell, "centre").unwrap_or_default().into(),
        },
        places: labels(&findings, &frame, &[&compared.within[..], own].concat())?,
    };
    let sentence = |at: usize| within(&tests.places[at], &tests.clause(Row { frame: &frame, at }));
    let (all, name) = (frame.rows(), &tests.metric.name);
    let (headline, notable) = match method {
        _ if all == 1 => return Ok(vec![sentence(0)].into()),
        "bootstrap" => {
            let estimates = frame.numbers("estimate")?.into_iter().flatten();
            let Some((low, high)) = estimates.minmax().into_option() else {
                return Ok(Words::default());
            };
            let [low, high] = [low, high].map(|it| tests.metric.amount(it));
            let headline = format!(
                "The {} {name} of the {all} rows is between {low} and {high}.",
                tests.detail
            );
            (headline, (0..all).filter(|_| all <= MOST_TOLD).collect_vec())
        }
        "vargha-delaney" | "cliffs-delta" => {
            let sizes = frame.values("magnitude")?;
            let notable =
                sizes.iter().positions(|it| it != Scalar::text("negligible")).collect_vec();
            let count = notable.len();
            (
                format!(
                    "In {count} of {all} pairs, the difference in {name} is more than negligible. This is no test of significance."
                ),
                notable,
            )
        }
        _ => {
            let verdicts = frame.values("significant")?;
            let notable = verdicts.iter().positions(|it| it == Scalar::Bool(true)).collect_vec();
            (tests.tally(notable.len(), frame.filled("significant")?, all), notable)
        }
    };
    Ok([vec![headline], first_few(notable.into_iter().map(sentence))].concat().into())
}

impl Tests<'_> {
    fn tally(&self, significant: usize, made: usize, all: usize) -> String {
        let (name, sided) =
            (&self.metric.name, if self.side.is_some() { "one-sided " } else { "" });
        let finding = match self.method {
            "spearman" => format!("correlation of {name} with {}", self.detail),
            "levene" => format!("difference in the spread of {name}"),
            _ => format!("difference in {name}"),
        };
        let count = match significant {
            _ if made == 0 => {
                return format!(
                    "None of the {all} tests could be made; the column `note` says why."
                );
            }
            0 => "none".to_owned(),
            count => count.to_string(),
        };
        let rest = match all - made {
            0 => String::new(),
            unmade => format!(" Another {unmade} could not be made."),
        };
        format!("There is a significant {finding} in {count} of {made} {sided}tests.{rest}")
    }

    fn clause(&self, row: Row) -> String {
        let (name, detail) = (&self.metric.name, &self.detail);
        let is_significant = row.holds("significant");
        let chance = match row.number("p_adjusted") {
            None if !row.text("note").is_empty() => {
                return format!("there is no result: {}", row.text("note"));
            }
            None => String::new(),
            Some(p) => {
                let kind = if row.number("p") == Some(p) { "" } else { "adjusted " };
                if p < 0.001 {
                    format!("{kind}p < 0.001")
                } else {
                    format!("{kind}p = {}", rounded(p))
                }
            }
        };
        let amount =
            |column| row.number(column).map_or("unknown".into(), |it| self.metric.amount(it));
        match self.method {
            "bootstrap" => format!(
                "the {detail} {name} is {} (interval {} to {})",
                amount("estimate"),
                amount("low"),
                amount("high")
            ),
            "spearman" => {
                let rho = row.number("statistic").unwrap_or_default();
                let relation = match self.side {
                    _ if is_significant => {
                        if rho > 0.0 {
                            "rises"
                        } else {
                            "falls"
                        }
                    }
                    None => "has no significant correlation",
                    Some("less") => "is not shown to fall",
                    Some(_) => "is not shown to rise",
                };
                format!(
                    "the value of {name} {relation} with {detail} (ρ = {}, {chance})",
                    rounded(rho)
                )
            }
            _ if row.frame.has("first") && row.frame.has("a12") => self.pair(row, &chance),
            _ => format!(
                "there is {} significant difference in {}{name} among the {} treatments ({chance})",
                if is_significant { "a" } else { "no" },
                if self.method == "levene" { "the spread of " } else { "" },
                row.text("treatments"),
            ),
        }
    }

    /// `chance` is empty for effect sizes alone.
    fn pair(&self, row: Row, chance: &str) -> String {
        let (name, size) = (&self.metric.name, row.text("magnitude"));
        let [first, second] = ["first", "second"].map(|side| format!("`{}`", row.text(side)));
        let direction = if row.number("a12") > Some(0.5) { "higher" } else { "lower" };
        let between = format!("in {name} between {first} and {second}");
        match (chance, row.holds("significant"), self.side) {
            ("", ..) if size == "negligible" => format!("the difference {between} is negligible"),
            ("", ..) => format!(
                "{first} tends to have a {direction} {name} than {second} (a {size} effect, not tested)"
            ),
            (_, true, _) if size == "negligible" => {
                format!("the difference {between} is significant ({chance}), but negligible")
            }
            (_, true, _) => format!(
                "{first} has a significantly {direction} {name} than {second} ({chance}, a {size} effect)"
            ),
            (_, false, None) => format!("there is no significant difference {between} ({chance})"),
            (_, false, Some(side)) => {
                let sought = if side == "less" { "lower" } else { "higher" };
                format!("{first} is not shown to have a {sought} {name} than {second} ({chance})")
            }
        }
    }
}
