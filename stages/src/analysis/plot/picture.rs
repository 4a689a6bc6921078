//! The result of `plot`: a figure's description, which is drawn when its files are written.

use knobwise_engine::{Artifact, Decode, Kind, Loader};
use knobwise_figures::{Figure, Value};
use knobwise_frame::{Column, Frame, Scalar};

pub static FIGURE: Kind = Kind::of::<Picture>("figure").always_written().unprinted();

pub struct Picture(pub Figure);

impl Artifact for Picture {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.0).expect("a figure serializes")
    }

    fn frame(&self) -> anyhow::Result<Frame> {
        let table = self.0.data();
        let entry = |value: &Value| match value {
            Value::Empty => Scalar::Null,
            Value::Integer(integer) => Scalar::Int(*integer),
            Value::Number(number) => Scalar::Float(*number),
            Value::Text(text) => Scalar::text(text),
        };
        let column = |(index, name): (usize, &String)| {
            Column::new(name, table.rows.iter().map(|row| entry(&row[index])))
        };
        Ok(Frame::new(table.columns.iter().enumerate().map(column).collect())?)
    }

    fn files(&self, _: &[String]) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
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
