//! What a study found: the sections that its stages declare.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::Step;
use knobwise_engine::section::{Reported, Section};
use minijinja::{Value, context};

use crate::page::Page;
use crate::steps;

pub fn all(page: &mut Page) -> Result<Vec<Value>> {
    let steps = page.evaluation.graph.steps().iter();
    let (last_resort, usual): (Vec<_>, Vec<_>) = steps
        .filter_map(|step| Some((step, step.recipes.first()?.method.declaration.section?)))
        .sorted_by_key(|(_, section)| section.order)
        .partition(|(_, section)| section.is_last_resort);
    let shown = sections(page, &usual)?;
    if shown.is_empty() { sections(page, &last_resort) } else { Ok(shown) }
}

fn sections(page: &mut Page, declared: &[(&Step, &Section)]) -> Result<Vec<Value>> {
    let mut sections = Vec::new();
    for &(step, section) in declared {
        let reported = Reported { evaluation: page.evaluation, step };
        let parts =
            if reported.done().is_empty() { Vec::new() } else { (section.parts)(reported)? };
        if !parts.is_empty() {
            let parts = parts.into_iter().map(|part| page.part(part)).collect_vec();
            let notes = steps::notes(page, step);
            sections
                .push(context! { step => step.name.as_str(), stage => step.stage, parts, notes });
        }
    }
    Ok(sections)
}
