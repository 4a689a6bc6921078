//! The result of `plot`: a figure's description, which is drawn when its files are written.

use knobwise_engine::section::{Part, Reported, Section};
use knobwise_engine::{Artifact, Decode, Kind, Loader, Step};
use knobwise_figures::Figure;
use knobwise_frame::{Column, Frame};

use crate::sections::estimates::with_directions;

pub static FIGURE: Kind = Kind::of::<Picture>("figure").always_written().unprinted();

pub(super) static SECTION: Section = Section::new(40, |step| {
    step.by_cell(&step.done(), |cell| {
        Ok(vec![Part::Figure(with_directions(step.evaluation.load::<Picture>(cell)?.0.clone()))])
    })
})
.titled("Figure");

pub struct Picture(pub Figure);

/// Whether the study draws the step's results itself, so that the report need not.
pub fn is_plotted(Reported { evaluation, step }: Reported) -> bool {
    let steps = evaluation.graph.steps();
    let reads_it = |reader: &Step| reader.from.iter().any(|&input| steps[input].name == step.name);
    steps.iter().any(|other| *other.kind == FIGURE && reads_it(other))
}

impl Artifact for Picture {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.0).expect("a figure serializes")
    }

    fn frame(&self) -> anyhow::Result<Frame> {
        let table = self.0.data();

        let column = |(index, name): (usize, &String)| {
            Column::new(name, table.rows.iter().map(|row| row[index].clone()))
        };
        Ok(Frame::new(table.columns.iter().enumerate().map(column).collect())?)
    }

    fn files(&self) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        let figure = &self.0;
        Ok(vec![
            ("svg".into(), figure.svg().into()),
            ("pdf".into(), figure.pdf()?),
            ("png".into(), figure.png()?),
        ])
    }
}

impl Decode for Picture {
    const TAG: &'static str = "figure";

    fn decode(bytes: &[u8], _: &Loader) -> anyhow::Result<Self> {
        Ok(Self(postcard::from_bytes(bytes)?))
    }
}
