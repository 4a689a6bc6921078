//! An outside program that draws a sample.

use anyhow::{Context, Result};
use knobwise_engine::{
    Cell, Declaration, Group, Message, Method, Output, Param, Parameters, Take, parameters,
};
use knobwise_frame::Frame;
use knobwise_space::{Encoding, Form, Sample, Size};
use knobwise_wording::{message, require};

use super::exchange::{ANSWER, Exchange};
use super::program::with_holes;
use crate::data::dataset::{DATA, option_columns};
use crate::sampling::{Amount, Reading, Request, WithShared, size, stage, with_shared_version};

const CANDIDATES: &str = "candidates";
const SIZE: &str = "size";

parameters! {
    pub(super) struct Sampling {
        size: Option<Amount> = Param { required: false, ..size() },
        exchange: Exchange = Exchange::declared(),
        reading: Reading = Reading::declared(),
    }
}

pub(super) struct Sampler;

impl Method for Sampler {
    type Parameters = WithShared<Sampling>;

    fn declaration(&self) -> Declaration {
        let about = "The configurations that an outside program chooses, checked against the model. It is keyed on its arguments and its `files`.";
        with_shared_version(stage().method("command", about).input(&const { [&DATA] }).rehearses())
    }

    fn parameters(&self) -> Group {
        with_holes(
            Self::Parameters::declared(),
            "The program and its arguments. It writes `{size}` rows of the table `{candidates}`, which has the options of all valid configurations, to `{output}`. `{seed}` and `{scratch}` are there too.",
        )
    }

    fn check(&self, parameters: &Self::Parameters) -> Result<(), Message> {
        let Sampling { size, exchange, .. } = &parameters.own;
        exchange.check(&[], &[CANDIDATES, SIZE])?;
        require!(
            size.is_some() || !exchange.uses(SIZE)?,
            "command" => "the command uses `{{size}}`, but there is no `size`"; "give one"
        );
        Ok(())
    }

    fn check_inputs(&self, cell: &Cell, parameters: Self::Parameters) -> Result<()> {
        parameters.check_size(cell)
    }

    fn command(&self, parameters: &Self::Parameters) -> Option<String> {
        parameters.own.exchange.shown()
    }

    fn run(&self, cell: &Cell, parameters: Self::Parameters) -> Result<Output> {
        parameters.draw(cell, |request, Sampling { size, exchange, reading }| {
            let wanted = size.map(|size| request.sampler.rows_for(request.size(size)));
            let wanted = wanted.transpose().map_err(Message::from)?;
            let mut tables = Vec::new();
            if exchange.uses(CANDIDATES)? {
                tables.push((CANDIDATES, candidates(request)?));
            }
            if let Some(take) = cell.rehearsal() {
                return stand_in(request, take, wanted);
            }
            let size = wanted.unwrap_or_default().to_string();
            let answer = exchange.run_for_bytes(cell, &tables, &[(SIZE, &size)])?;
            let mut sample = reading.sample(request, ANSWER, &answer)?;
            let (drawn, wanted) = (sample.rows.len(), wanted.unwrap_or(sample.rows.len()));
            require!(
                drawn <= wanted,
                "size" => "the command wrote {drawn} configurations, but `size` is {wanted}";
                "hand it `{{size}}`, or remove `size`"
            );
            sample.notes.extend((drawn < wanted).then(|| {
                message!(
                    "the command gave {drawn} of the {wanted} configurations that `size` asks for"
                )
            }));
            Ok(sample)
        })
    }
}

/// One-hot options stay so. All others have their own values, which can be read back.
fn candidates(request: &Request<'_>) -> Result<Frame> {
    let rows = request.sampler.all().map_err(Message::from).with_context(|| {
        message!("command" => "`{{candidates}}` cannot be listed"; "sample fewer `options`, or list the model under `files` and let the program read it")
    })?.rows;
    let (space, mut encoding) = (request.sampler.space(), Encoding::default());
    for &option in request.options {
        let is_spread = request.encoding.columns(space, &[option]).len() > 1;
        let form = if is_spread { Form::OneHot } else { Form::Numeric };
        encoding.set(space, option, form).map_err(Message::from)?;
    }
    Ok(Frame::from_lazy(rows.len(), &mut option_columns(space, &encoding, &rows))?)
}

/// Without a `size`, the two takes differ in it, so that no error that they share is due to it.
fn stand_in(request: &Request<'_>, take: Take, wanted: Option<usize>) -> Result<Sample> {
    let (seed, most) = if take == Take::First { (0, 20) } else { (1, 200) };
    let count = request.sampler.count().ok().and_then(|count| usize::try_from(count).ok());
    let size = Size::rows(wanted.unwrap_or(count.map_or(most, |count| count.min(most))));
    let sample = request.sampler.random(size, seed).or_else(|_| request.sampler.solver(size, seed));
    Ok(sample.map_err(Message::from)?)
}
