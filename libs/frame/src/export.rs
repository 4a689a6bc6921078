//! Frames as CSV and JSON.

use std::borrow::Cow;
use std::fmt::Write as _;

use crate::entries::Entries;
use crate::{Frame, Scalar};

impl Frame {
    /// UTF-8 with commas and a header. Numbers read back exactly, and no text is a formula.
    pub fn to_csv(&self) -> Vec<u8> {
        self.csv_with(defuse_formula)
    }

    /// The same for a program, which must get every text as it is.
    pub fn to_plain_csv(&self) -> Vec<u8> {
        self.csv_with(|text| text.into())
    }

    fn csv_with(&self, spell: fn(&str) -> Cow<'_, str>) -> Vec<u8> {
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(self.names().into_iter().map(|name| spell(name).into_owned()))?;
            let (mut field, mut digits) = (String::new(), itoa::Buffer::new());
            let columns = self.0.columns().iter().map(|column| column.as_materialized_series());
            let columns: Vec<_> = columns.map(Entries::of).collect();
            for row in 0..self.rows() {
                for &column in &columns {
                    let mut show = |entry: Option<Scalar>| {
                        field.clear();
                        let entry = entry.unwrap_or(Scalar::Null);
                        write!(field, "{entry}").expect("writing to a string cannot fail");
                        writer.write_field(&field)
                    };
                    match column {
                        Entries::Bool(column) => show(column.get(row).map(Scalar::Bool)),
                        Entries::Float(column) => show(column.get(row).map(Scalar::Float)),
                        Entries::Int(column) => {
                            writer.write_field(column.get(row).map_or("", |it| digits.format(it)))
                        }
                        Entries::Text(column) => {
                            writer.write_field(&*spell(column.get(row).unwrap_or_default()))
                        }
                    }?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
            Ok(writer.into_inner().map_err(|error| error.into_error())?)
        };
        write().expect("writing to a vector cannot fail")
    }

    /// An object for each row.
    pub fn to_json(&self) -> Vec<serde_json::Value> {
        let columns = self.columns();
        let object = |row| {
            columns.iter().map(|column| (&column.name, column.values.get(row).to_json())).collect()
        };
        (0..self.rows()).map(object).collect()
    }
}

/// Puts an apostrophe before text that a spreadsheet would evaluate.
pub fn defuse_formula(text: &str) -> Cow<'_, str> {
    let starts_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if starts_formula && !text.parse().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Column, Frame};

    #[test]
    fn exports_keep_numbers_exact_and_text_inert() {
        let frame = Frame::new(vec![
            Column::new("=a", ["-x", "-1", "b,c"]),
            Column::new("n", [Some(0.1), None, Some(1e-9)]),
        ])
        .unwrap();
        assert_eq!(
            String::from_utf8(frame.to_csv()).unwrap(),
            "'=a,n\n'-x,0.1\n-1,\n\"b,c\",1e-9\n"
        );
        assert_eq!(frame.to_json()[1], serde_json::json!({"=a": "-1", "n": null}));
        assert_eq!(Frame::from_parquet(&frame.to_parquet().unwrap()).unwrap(), frame);
    }
}
