//! The ways to say how large a sample is.

use std::fmt;
use std::str::FromStr;

use knobwise_wording::message;
use num_bigint::BigUint;

use super::Sampler;
use crate::Error;
use crate::error::{Result, refuse};
use crate::projection::{Effort, check_rows};

/// Shares and multiples are kept in units of 10^-9, so that rounding down is exact.
const DECIMALS: usize = 9;
const ONE: u64 = 10u64.pow(DECIMALS as u32);

/// `50` rows, `20%` of the valid rows, or `3n`: three for each column of the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(Unit, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Rows,
    Percent,
    PerOption,
}

impl Size {
    pub fn rows(count: usize) -> Self {
        Self(Unit::Rows, count as u64)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let fixed = |number: &str| {
            let (whole, fraction) = number.trim().split_once('.').unwrap_or((number.trim(), ""));
            (fraction.len() <= DECIMALS)
                .then(|| format!("{whole}{fraction:0<DECIMALS$}").parse().ok())?
        };
        let size = match (text.strip_suffix('%'), text.strip_suffix('n')) {
            (Some(percent), _) => fixed(percent)
                .filter(|&share| share <= 100 * ONE)
                .map(|share| Self(Unit::Percent, share)),
            (_, Some("")) => Some(Self(Unit::PerOption, ONE)),
            (_, Some(factor)) => fixed(factor).map(|factor| Self(Unit::PerOption, factor)),
            _ => text.parse().ok().map(Self::rows),
        };
        size.filter(|size| size.1 > 0).ok_or_else(|| {
            Error::new(message!(
                "`{text}` is not a size";
                "write a count above 0 (`50`), a share up to 100% (`20%`), \
                 or a multiple of the option count (`3n`)"
            ))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimal = format!("{}.{:0DECIMALS$}", self.1 / ONE, self.1 % ONE);
        let decimal = decimal.trim_end_matches('0').trim_end_matches('.');
        match self.0 {
            Unit::Rows => write!(out, "{}", self.1),
            Unit::Percent => write!(out, "{decimal}%"),
            Unit::PerOption => write!(out, "{decimal}n"),
        }
    }
}

impl Sampler<'_> {
    /// The number of rows that `size` asks for. Over no options that is always the one empty row.
    pub fn rows_for(&self, size: Size) -> Result<usize> {
        if self.positions().is_empty() {
            return Ok(1);
        }
        let rows = self.resolved(size)?;
        // A model that is hard to count shows its size only by running out.
        if let Some(count) =
            self.projection.count_within(Effort::Quick).ok().filter(|count| rows > *count)
        {
            return Err(too_few(size, count));
        }
        self.within_limit(size, &rows)
    }

    /// The same, but perhaps more than the space has. Only a share needs a count.
    pub(super) fn rows_asked(&self, size: Size) -> Result<usize> {
        self.within_limit(size, &self.resolved(size)?)
    }

    fn within_limit(&self, size: Size, rows: &BigUint) -> Result<usize> {
        check_rows(rows, self.positions().len(), &format!("`size: {size}`"), "ask for fewer")
            .map_err(|error| error.about("size"))
    }

    fn resolved(&self, size: Size) -> Result<BigUint> {
        let (space, options) = (self.projection.space, &self.projection.options);
        let rows = match size.0 {
            Unit::Rows => BigUint::from(size.1),
            Unit::Percent => {
                space
                    .require_listable(options, "give `size` as a count")
                    .map_err(|error| error.about("size"))?;
                self.projection.count()? * size.1 / (100 * ONE)
            }
            Unit::PerOption => {
                BigUint::from(self.encoding.columns(space, options).len()) * size.1 / ONE
            }
        };
        if rows == BigUint::ZERO {
            refuse!("size" => "`size: {size}` rounds down to no configuration here"; "ask for more");
        }
        Ok(rows)
    }

    /// The same for a method that cannot do without a count.
    pub(super) fn counted_rows_for(&self, size: Size) -> Result<usize> {
        match (self.rows_for(size)?, self.projection.count()?) {
            (rows, count) if count < rows.into() => Err(too_few(size, count)),
            (rows, _) => Ok(rows),
        }
    }
}

pub(super) fn too_few(size: Size, count: impl fmt::Display) -> Error {
    Error::new(message!(
        "size" => "`size: {size}` is more than the {count} valid configurations of these options";
        "ask for fewer, or use `method: all`"
    ))
}
