//! An outside program that finds subgroups.

use anyhow::{Context, Result};
use knobwise_discovery::Rule;
use knobwise_engine::{Cell, Declaration, Group, Message, Method, Output, Parameters, parameters};
use knobwise_frame::Scalar;
use knobwise_wording::{message, require};

use super::exchange::{self, Exchange};
use super::program::with_holes;
use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::subgroups::discover::{COLUMNS, SUBGROUPS, Subgroups, Weighting};

/// Each rule is compared with every earlier one.
const MOST_RULES: usize = 10_000;

parameters! {
    pub(super) struct Discovering {
        exchange: Exchange = Exchange::declared(),
        weighting: Weighting = Weighting::declared(),
    }
}

pub(super) struct Discoverer;

impl Method for Discoverer {
    type Parameters = Discovering;

    fn declaration(&self) -> Declaration {
        exchange::declaration(
            "discoverer",
            "Finds subgroups, which `match` takes like those of `discover`.",
        )
        .version(3)
        .input(&const { [&DATA, &SAMPLE] })
        .output(&SUBGROUPS)
        .told(crate::statements::SUBGROUPS)
        .rehearses()
        .columns(&COLUMNS)
    }

    fn parameters(&self) -> Group {
        with_holes(
            Discovering::declared(),
            "The program and its arguments. It reads `{input}`, whose last column is named `{target}`, and writes a column `rule` to `{output}`. `{seed}` and `{scratch}` are there too.",
        )
    }

    fn check(&self, parameters: &Discovering) -> Result<(), Message> {
        parameters.exchange.check(&["input"], &["target"])
    }

    fn command(&self, parameters: &Discovering) -> Option<String> {
        parameters.exchange.shown()
    }

    fn run(&self, cell: &Cell, parameters: Discovering) -> Result<Output> {
        let dataset = cell.input::<Dataset>(0)?;
        let (table, target) =
            (dataset.measured_for_rules(dataset.encoding())?, &dataset.target()?.name);
        let input = exchange::frame_of(&table.features, Some((target, &table.target)))?;
        let answer = match cell.rehearsal() {
            Some(take) => super::stand_in::rules(take, &table.features)?,
            None => parameters.exchange.run(cell, &[("input", input)], &[("target", target)])?,
        };
        let texts =
            answer.values("rule").context("the command's `{output}` needs a column `rule`")?;

        require!(
            texts.len() <= MOST_RULES,
            "command" => "the command wrote {} rules", texts.len();
            "have it write its best {MOST_RULES} at most"
        );
        let (mut rules, mut notes) = (Vec::new(), Vec::new());
        for (text, row) in texts.iter().zip(1..) {
            let text = if text == Scalar::Null { String::new() } else { text.to_string() };
            let rule = Rule::parse(&text, &table.features).map_err(|problem| {
                problem
                    .at(format_args!("the command's `{{output}}`, rule {row} ({text:.200})"))
                    .about("command")
            })?;
            let size = rule.select(&table.features).map_or(0, |members| members.count_ones(..));
            if size == 0 || size == table.rows.len() || rules.contains(&rule) {
                notes.push(message!(
                    "left out the rule {text:.200}, which selects no row or all, or is given twice"
                ));
            } else {
                rules.push(rule);
            }
        }
        let subgroups = Subgroups::given(dataset.clone(), parameters.weighting, rules)?;
        Ok(Output::new(subgroups).with_notes(notes))
    }
}
