//! `encode`: shows the same configurations in other columns.

use std::collections::BTreeMap;

use anyhow::Result;
use knobwise_engine::{
    Cell, Declaration, Message, Method, Output, Registry, Type, choice, parameters,
};
use knobwise_space::Form;
use knobwise_wording::{message, require};
use serde::Deserialize;

use crate::data::dataset::{DATA, Dataset, SAMPLE};

choice! {
    enum FormName { Numeric = "numeric", OneHot = "one-hot", Scaled = "scaled", Extremes = "extremes" }
}

impl From<FormName> for Form {
    fn from(name: FormName) -> Self {
        match name {
            FormName::Numeric => Self::Numeric,
            FormName::OneHot => Self::OneHot,
            FormName::Scaled => Self::Scaled,
            FormName::Extremes => Self::Extremes,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Forms {
    ForAll(FormName),
    ByOption(BTreeMap<String, FormName>),
}

parameters! {
    struct EncodeParameters {
        encoding: Forms = FormName::TYPE
            .or(Type::map(FormName::TYPE))
            .about(
                "One encoding for all options, or one for each option named. `numeric` is one column of values, `one-hot` a \
                 binary column for each value, and `scaled` the values mapped onto 0 to 1. `extremes` keeps only the rows at \
                 an option's least and greatest value, as 0 and 1.",
            )
            .required(),
        others: Option<FormName> = FormName::TYPE
            .about("The encoding of the options that `encoding` does not name. Without it they stay as they are."),
    }
}

pub fn register(registry: &mut Registry) {
    registry.add(Encode);
}

struct Encode;

impl Method for Encode {
    type Parameters = EncodeParameters;

    fn declaration(&self) -> Declaration {
        Declaration::new("encode", "Changes how numeric and categorical options appear to samplers, learners and discoverers.")
            .input(&const { [&DATA, &SAMPLE] })
            .version(3)
            .output_like_input()
            .quick()
            .more_columns("the options and the target")
    }

    fn check(&self, parameters: &EncodeParameters) -> Result<(), Message> {
        require!(
            parameters.others.is_none() || matches!(parameters.encoding, Forms::ByOption(_)),
            "others" => "`encoding` already covers all options";
            "remove `others`, or name options in `encoding`"
        );
        Ok(())
    }

    fn run(&self, cell: &Cell, parameters: EncodeParameters) -> Result<Output> {
        let input = cell.input::<Dataset>(0)?;
        let space = input.space();
        let (named, others) = match parameters.encoding {
            Forms::ForAll(form) => (BTreeMap::new(), Some(form)),
            Forms::ByOption(named) => (named, parameters.others),
        };
        let mut forms = BTreeMap::new();
        if let Some(form) = others {
            // The first and the last release are no extremes to choose.
            let options = match form {
                FormName::Extremes => input.data().settable(),
                _ => space.all_options(),
            };
            forms.extend(options.into_iter().map(|option| (option, form)));
        }
        for (name, form) in named {
            let option = space.find_option(&name);
            let option =
                option.map_err(|error| error.message.at("`encoding`").about("encoding"))?;
            require!(
                !space.options()[option as usize].is_binary(),
                "encoding" => "`encoding` names `{name}`, which is binary and has only one encoding";
                "remove it"
            );
            forms.insert(option, form);
        }
        let mut encoding = input.encoding().clone();
        for (option, form) in forms {
            encoding
                .ask_for(space, option, form.into())
                .map_err(|error| error.message.about("encoding"))?;
        }
        let encoded = Dataset::encoded(&input, encoding)?;
        let note = left_out_note(&input, &encoded)?;
        Ok(Output::new(encoded).with_notes(note))
    }
}

fn left_out_note(input: &Dataset, encoded: &Dataset) -> Result<Option<Message>> {
    let has_rows = !input.is_whole() || input.data().target().is_some();
    if !has_rows || encoded.encoding().restriction(input.space()).is_none() {
        return Ok(None);
    }
    let (before, after) = (input.configurations()?.len(), encoded.configurations()?.len());
    require!(
        after > 0,
        "encoding" => "none of the {before} rows has every numeric option at an extreme";
        "encode as `extremes` before sampling, or for fewer options"
    );
    Ok((after < before).then(|| {
        message!(
            "left out {} of {before} rows, in which an option lies between its extremes",
            before - after
        )
    }))
}
