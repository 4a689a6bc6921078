//! Stored entries straight into Arrow's arrays. Through serde they would be copied three times.

use polars_arrow::array::{PrimitiveArray, Utf8ViewArray, View};
use polars_arrow::bitmap::{Bitmap, MutableBitmap};
use polars_arrow::datatypes::ArrowDataType;
use polars_core::prelude::{self as pl, IntoColumn, NewChunkedArray};

/// The bytes that are left, in postcard's format. Each call gives `None` if they are damaged.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn column(&mut self) -> Option<pl::Column> {
        let name = str::from_utf8(self.text()?).ok()?.into();
        Some(match self.whole()? {
            0 => {
                let truths: Vec<Option<bool>>;
                (truths, self.0) = postcard::take_from_bytes(self.0).ok()?;
                pl::BooleanChunked::from_slice_options(name, &truths).into_column()
            }
            1 => {
                let signed =
                    |zigzag: u64| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed();
                let (values, valid) = self.entries(|own| own.whole().map(signed))?;
                let array = PrimitiveArray::from_vec(values).with_validity(valid);
                pl::Int64Chunked::with_chunk(name, array).into_column()
            }
            2 => {
                let (values, valid) = self.entries(Self::float)?;
                let array = PrimitiveArray::from_vec(values).with_validity(valid);
                pl::Float64Chunked::with_chunk(name, array).into_column()
            }
            3 => {
                let mut long = Vec::new();
                let (views, valid) =
                    self.entries(|own| Some(View::new_with_buffers(own.text()?, 0, &mut long)))?;
                let long = long.into_iter().map(Into::into).collect();
                let array =
                    Utf8ViewArray::try_new(ArrowDataType::Utf8View, views.into(), long, valid);
                pl::StringChunked::with_chunk(name, array.ok()?).into_column()
            }
            _ => return None,
        })
    }

    /// The values, and which of them are there unless all are.
    fn entries<T: Default>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<(Vec<T>, Option<Bitmap>)> {
        let rows = usize::try_from(self.whole()?).ok().filter(|&rows| rows <= self.0.len())?;
        let (mut values, mut valid) = (Vec::with_capacity(rows), None);
        for row in 0..rows {
            values.push(match self.0.split_off_first()? {
                1 => read(self)?,
                0 => {
                    valid.get_or_insert_with(|| MutableBitmap::from_len_set(rows)).set(row, false);
                    T::default()
                }
                _ => return None,
            });
        }
        Some((values, valid.map(MutableBitmap::freeze)))
    }

    #[inline]
    fn whole(&mut self) -> Option<u64> {
        let mut whole = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            whole |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(whole);
            }
        }
        None
    }

    #[inline]
    fn float(&mut self) -> Option<f64> {
        self.0.split_off(..8)?.try_into().ok().map(f64::from_le_bytes)
    }

    #[inline]
    fn text(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.whole()?).ok()?;
        self.0.split_off(..length)
    }
}
