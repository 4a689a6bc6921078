//! `encode`: shows the same configurations in other columns.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_space::Form;

use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::params::chosen;

const NAMES: [&str; 4] = ["numeric", "one-hot", "scaled", "extremes"];
const FORMS: [Form; 4] = [Form::Numeric, Form::OneHot, Form::Scaled, Form::Extremes];

pub fn register(registry: &mut Registry) {
    registry.add(Encode);
}

struct Encode;

impl Method for Encode {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let form = || Type::Choice(&NAMES);
        Declaration::new("encode", "Changes how numeric and categorical options appear to samplers, learners and discoverers.")
            .input(&const { [&DATA, &SAMPLE] })
            .output_like_input()
            .quick()
            .more_columns("the options and the target")
            .params([
                Param::new(
                    "encoding",
                    form().or(Type::map(form())),
                    "One encoding for all options, or one for each option named. `numeric` is one column of values, `one-hot` a \
                     binary column for each value, and `scaled` the values mapped onto 0 to 1. `extremes` keeps only the rows at \
                     an option's least and greatest value, as 0 and 1.",
                )
                .required(),
                Param::new("others", form(), "The encoding of the options that `encoding` does not name. Without it they stay as they are."),
            ])
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        if params.value("encoding").is_string() && !params.value("others").is_null() {
            return Err(Message::new("`encoding` already covers all options; remove `others`, or name options in `encoding`").about("others"));
        }
        Ok(())
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let input = cell.input::<Dataset>(0)?;
        let (space, given) = (input.space(), cell.params.value("encoding"));
        let form = |value| chosen(value, &NAMES, FORMS);
        let mut forms = BTreeMap::new();
        if let Some(form) = form(given).or(form(cell.params.value("others"))) {
            forms.extend(space.all_options().into_iter().map(|option| (option, form)));
        }
        for (name, value) in given.as_object().into_iter().flatten() {
            let option = space.find_option(name).context("`encoding`")?;
            let is_binary = space.options()[option as usize].is_binary();
            ensure!(
                !is_binary,
                "`encoding` names `{name}`, which is binary and has only one encoding; remove it"
            );
            forms.extend(form(value).map(|form| (option, form)));
        }
        let mut encoding = input.encoding().clone();
        for (option, form) in forms {
            encoding.set(space, option, form)?;
        }
        let encoded = Dataset::encoded(&input, encoding)?;
        let note = left_out_note(&input, &encoded)?;
        Ok(Output::new(encoded).with_notes(note))
    }
}

fn left_out_note(input: &Dataset, encoded: &Dataset) -> Result<Option<String>> {
    let has_rows = !input.is_whole() || input.data().target().is_some();
    if !has_rows || encoded.encoding().restriction(input.space()).is_none() {
        return Ok(None);
    }
    let (before, after) = (input.configurations()?.len(), encoded.configurations()?.len());
    ensure!(
        after > 0,
        "none of the {before} rows has every numeric option at an extreme; encode as `extremes` before sampling, or for fewer options"
    );
    Ok((after < before).then(|| {
        format!(
            "left out {} of {before} rows, in which an option lies between its extremes",
            before - after
        )
    }))
}
