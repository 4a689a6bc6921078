//! Frames as Parquet.

mod arrays;
mod damage;
mod file;

use polars_core::prelude::{CompatLevel, PolarsResult, SchemaExt};
use polars_parquet::write::{self, FileWriter, RowGroupIterator, WriteOptions};

pub use file::{ParquetColumn, ParquetFile};

use crate::{Column, Frame, Result, from_library};

impl Frame {
    pub fn to_parquet(&self) -> Result<Vec<u8>> {
        let write = || -> PolarsResult<Vec<u8>> {
            let options = WriteOptions {
                statistics: write::StatisticsOptions::default(),
                version: write::Version::V1,
                compression: write::CompressionOptions::Zstd(None),
                data_page_size: None,
            };
            let mut frame = self.0.clone();
            frame.rechunk_mut();
            let schema = frame.schema().to_arrow(CompatLevel::newest());
            let encodings =
                schema.iter_values().map(|field| write::get_dtype_encoding(field.dtype()));
            let encodings = encodings.collect();
            let batches = frame.iter_chunks(CompatLevel::newest(), false).map(Ok);
            let groups = RowGroupIterator::try_new(batches, &schema, options, encodings)?;
            let mut writer = FileWriter::try_new(Vec::new(), schema, options)?;
            for group in groups {
                writer.write(self.rows() as u64, group?)?;
            }
            writer.end(None)?;
            Ok(writer.into_inner())
        };
        write().map_err(from_library)
    }

    /// Fails if any column cannot be read.
    pub fn from_parquet(bytes: &[u8]) -> Result<Self> {
        let file = ParquetFile::open(bytes)?;
        let column = |ParquetColumn { name, values, .. }| match values {
            Ok(values) => Ok(Column { name, values }),
            Err(error) => Err(error.at(format_args!("column `{name}`"))),
        };
        Self::new(file.columns().map(column).collect::<Result<_, _>>()?)
    }
}
