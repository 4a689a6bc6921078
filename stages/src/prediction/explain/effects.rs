//! Each option's effect on the target, from the measurements themselves.

mod measurements;
mod table;

use anyhow::Result;
use knobwise_effects::{Effects, Finding, Rows};
use knobwise_engine::{Cell, Declaration, Method, Output, Type, choice, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_wording::{counted, message, require};

use super::permutation::Shuffling;
use crate::analysis::results::metrics::Better;
use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::prediction::learn::{Fitted, MODEL};
use crate::prediction::recommend::direction;
use crate::prediction::test_rows::TestRows;
use measurements::Measurements;
use table::Table;

choice! {
    enum Per { Option = "option", Context = "context" }
}

parameters! {
    pub(super) struct Request {
        shuffling: Shuffling = Shuffling::declared(),
        better: Option<Better> = Type::Choice(&["lower", "higher"])
            .about("Which direction of the target is better, for the column `best`. A target named like a cost needs none."),
        per: Per = Per::TYPE
            .about("With `context`, each option's change in each context.")
            .default("option"),
    }
}

pub(super) struct SignedEffects;

impl Method for SignedEffects {
    type Parameters = Request;

    fn declaration(&self) -> Declaration {
        let about = "How the measured target changes with each option while all else is held fixed, with an interval. It needs neither a model nor test rows. Of a model, it adds the `importance` of `permutation`, which is 0 for an option without a detectable effect.";
        super::declaration_for(&const { [&MODEL, &DATA, &SAMPLE] })
            .method("effects", about)
            .told(crate::statements::EFFECTS)
            .by_default()
            .reported(&crate::sections::EFFECTS)
            .columns(&["context", "effect", "before", "after", "change", "low", "high", "unit"])
            .columns(&["best", "depends_on", "tied_to", "sd"])
    }

    fn run(&self, cell: &Cell, Request { shuffling, better, per }: Request) -> Result<Output> {
        let is_model = *cell.members()[0].kind() == MODEL;
        let model = is_model.then(|| cell.input::<Fitted>(0)).transpose()?;
        let sample = match &model {
            Some(model) => model.sample().clone(),
            None => cell.input::<Dataset>(0)?,
        };
        let (data, target) = (sample.data(), &sample.target()?.name);
        require!(
            per == Per::Option || !data.context().is_empty(),
            "per" => "the data have no context"; "name its columns with `context` in `load`"
        );
        let measured = Measurements::of(&sample)?;
        let is_relative = measured.is_positive();
        let used = measured.rows((0..measured.len() as u32).collect(), &shuffling.draw);
        let effects = Effects::new(used, is_relative);
        let options =
            sample.space().all_options().into_iter().filter(|it| !data.context().contains(it));
        let findings: Vec<_> = options.map(|it| (it as usize, effects.of(it as usize))).collect();
        let table = Table { space: sample.space(), unit: if is_relative { "%" } else { target } };

        let mut notes = measured.notes(&shuffling.draw);
        if model.as_ref().is_some_and(|model| !model.related().is_empty()) {
            notes.push(message!("the effects are those that the sample's own rows show, without the related data"; "`method: permutation` shows what the model has learnt from both"));
        }
        if per == Per::Context {
            let effects_in = |(name, rows): (String, Vec<u32>)| {
                let rows: Rows = measured.rows(rows, &shuffling.draw);
                (name, Effects::new(rows, is_relative))
            };
            let frame =
                table.by_context(&findings, measured.contexts().into_iter().map(effects_in))?;
            return Ok(Output::new(frame).with_notes(notes));
        }
        let sign = direction::sign(better, target).ok();
        if sign.is_none() && model.is_none() {
            notes.push(message!("better" => "`best` is empty, since it is not known which direction of `{target}` is better"; "set `better: lower` or `better: higher`"));
        }
        let unknown = findings.iter().filter(|it| matches!(it.1, Finding::Unknown)).count();
        if unknown > 0 {
            notes.push(message!(
                "the effect of {} is unknown", counted(unknown, "option");
                "measure each value at least twice within one context"
            ));
        }
        let mut findings = findings;
        findings
            .sort_by(|left, right| table::strength(&right.1).total_cmp(&table::strength(&left.1)));
        let columns = table.by_option(&findings, sign);
        let frame = match model {
            Some(model) => with_importance(&model, columns, &findings, shuffling)?,
            None => Frame::new(columns)?,
        };
        Ok(Output::new(frame).with_notes(notes))
    }
}

fn with_importance(
    model: &Fitted,
    columns: Vec<Column>,
    findings: &[(usize, Finding)],
    mut shuffling: Shuffling,
) -> Result<Frame> {
    if model.test_positions(shuffling.test)?.is_empty() {
        shuffling.test = TestRows::Sample;
    }
    let options = model.sample().space().options();
    let may_act = |finding: &Finding| table::strength(finding) >= 0.0;
    let shuffled: Vec<&str> =
        findings.iter().filter(|it| may_act(&it.1)).map(|it| &*options[it.0].name).collect();
    let losses = shuffling.losses(model, |name| shuffled.contains(&name))?;
    let of_option = |(option, _): &(usize, Finding)| {
        let loss = losses.iter().find(|(name, _)| *name == options[*option].name);
        loss.map_or((0.0, None), |(_, loss)| (loss.mean(), loss.deviation()))
    };
    let (importance, spread): (Vec<_>, Vec<_>) = findings.iter().map(of_option).unzip();
    super::by_importance(model, columns, &importance, vec![Column::new("sd", spread)])
}
