//! Frames as Parquet.

use std::io::Cursor;

use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_core::prelude::{self as pl, CompatLevel, IntoColumn, PolarsResult, SchemaExt, Series};
use polars_parquet::read::{self, BasicDecompressor, FileMetadata, PageReader};
use polars_parquet::write::{self, FileWriter, RowGroupIterator, WriteOptions};

use crate::convert::from_polars;
use crate::{Column, Error, Frame};

impl Frame {
    pub fn to_parquet(&self) -> Result<Vec<u8>, Error> {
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
        write().map_err(Error::from_library)
    }

    pub fn from_parquet(bytes: &[u8]) -> Result<Self, Error> {
        let mut columns = Vec::new();
        Self::each_parquet_column(bytes, &mut |column| columns.push(column))?;
        Self::new(columns)
    }

    /// Reads one column at a time, for a caller that keeps them in a smaller form.
    pub fn each_parquet_column(bytes: &[u8], take: &mut dyn FnMut(Column)) -> Result<(), Error> {
        let metadata = read::read_metadata(&mut Cursor::new(bytes)).map_err(Error::from_library)?;
        for field in read::infer_schema(&metadata).map_err(Error::from_library)?.iter_values() {
            let column = read_column(bytes, &metadata, field).map_err(Error::from_library)?;
            let (name, held) = (column.name(), column.dtype());
            take(from_polars(&column).map_err(|_| {
                Error(format!("column `{name}` holds {held}; store it as numbers or text"))
            })?);
        }
        Ok(())
    }
}

fn read_column(bytes: &[u8], metadata: &FileMetadata, field: &Field) -> PolarsResult<pl::Column> {
    let mut arrays = vec![polars_arrow::array::new_empty_array(field.dtype().clone())];
    for group in &metadata.row_groups {
        let (mut pages, mut types) = (Vec::new(), Vec::new());
        for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
            let range = chunk.byte_range();
            let stored = bytes.get(range.start as usize..range.end as usize).unwrap_or_default();
            let stored = Cursor::new(Buffer::from(stored.to_vec()));
            let reader = PageReader::new(stored, chunk, Vec::new(), usize::MAX);
            pages.push(BasicDecompressor::new(reader, Vec::new()));
            types.push(&chunk.descriptor().descriptor.primitive_type);
        }
        arrays.extend(read::column_iter_to_arrays(pages, types, field.clone(), None)?.0);
    }
    Ok(Series::try_from((field, arrays))?.into_column())
}
