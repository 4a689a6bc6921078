//! Frames as CSV, JSON and Parquet.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Cursor;

use polars::prelude::{ParallelStrategy, ParquetReader, ParquetWriter, SerReader};

use crate::convert::from_polars;
use crate::{Column, Error, Frame, Scalar};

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
        // So that no plain copy of the whole table is made.
        const ROWS_AT_ONCE: usize = 1024;
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(self.names().into_iter().map(|name| spell(name).into_owned()))?;
            let (mut field, mut digits) = (String::new(), itoa::Buffer::new());
            for start in (0..self.rows()).step_by(ROWS_AT_ONCE) {
                let part = Self(self.0.slice(start as i64, ROWS_AT_ONCE));
                let columns = part.columns();
                for row in 0..part.rows() {
                    for column in &columns {
                        match column.values.get(row) {
                            Scalar::Text(text) => writer.write_field(&*spell(&text))?,
                            Scalar::Int(integer) => writer.write_field(digits.format(integer))?,
                            other => {
                                field.clear();
                                write!(field, "{other}").expect("writing to a string cannot fail");
                                writer.write_field(&field)?;
                            }
                        }
                    }
                    writer.write_record(None::<&[u8]>)?;
                }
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

    pub fn to_parquet(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        ParquetWriter::new(&mut bytes).finish(&mut self.0.clone()).map_err(Error::from_library)?;
        Ok(bytes)
    }

    pub fn from_parquet(bytes: &[u8]) -> Result<Self, Error> {
        let mut columns = Vec::new();
        Self::each_parquet_column(bytes, &mut |column| columns.push(column))?;
        Self::new(columns)
    }

    /// Reads a few columns at a time, for a caller that keeps them in a smaller form.
    pub fn each_parquet_column(bytes: &[u8], take: &mut dyn FnMut(Column)) -> Result<(), Error> {
        // Each read goes through the whole schema, so their number must not grow with it.
        const MOST_READS: usize = 32;
        let mut whole = ParquetReader::new(Cursor::new(bytes));
        let all = Vec::from_iter(0..whole.schema().map_err(Error::from_library)?.len());
        let metadata = whole.get_metadata().map_err(Error::from_library)?;
        for some in all.chunks(all.len().div_ceil(MOST_READS).max(1)) {
            let mut reader = ParquetReader::new(Cursor::new(bytes))
                .with_projection(Some(some.to_vec()))
                .read_parallel(ParallelStrategy::None);
            reader.set_metadata(metadata.clone());
            for column in reader.finish().map_err(Error::from_library)?.columns() {
                let (name, held) = (column.name(), column.dtype());
                take(from_polars(column).map_err(|_| {
                    Error(format!("column `{name}` holds {held}; store it as numbers or text"))
                })?);
            }
        }
        Ok(())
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
