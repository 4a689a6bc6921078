//! The valid rows, numbered within each distance: by list where they are few, else by counting.

mod pool;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_counting::Condition;
use knobwise_wording::message;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use pool::{Pool, Taken};

use super::{Effort, Projection, Slices};
use crate::compiled::Compiled;
use crate::decomposition::Numbered;
use crate::diagram::{Diagram, Paths, Through, Upwards, Weights};
use crate::error::Result;
use crate::option::Literal;
use crate::{Configurations, Error};

/// How many rows one core works out at a time, and how many all of them.
const PIECE: usize = 256;
const WAVE: usize = 64 * PIECE;

/// Only distances that some row has are counted, in ascending order.
pub enum Strata {
    Listed(Vec<Stratum>),
    Counted { weights: Weights, down: Paths, up: OnceLock<Option<Upwards>> },
    Numbered(Box<Numbered>),
}

pub struct Stratum {
    rows: Vec<u32>,
    /// Those of `rows` in which a literal holds, made when first asked for.
    by_literal: Mutex<HashMap<Literal, Arc<[u32]>>>,
    slices: OnceLock<Slices>,
}

fn too_many_distances() -> Error {
    Error::new(message!(
        "there are too many different distances in this space to count the rows at each";
        "sample fewer `options`, encode numeric ones as `one-hot`, or use `random`"
    ))
}

fn diagram_of<'a>(projection: &'a Projection<'_>) -> &'a Diagram {
    projection.diagram(Effort::Full).expect("compiled when the strata were made")
}

fn condition(
    rows: &Numbered,
    stratum: usize,
    literal: Option<Literal>,
) -> Result<Option<Arc<Condition>>> {
    let Some(literal) = literal else { return Ok(Some(Arc::default())) };
    rows.condition(stratum, literal).map_err(|_| too_many_distances())
}

fn at_rank(listed: &[u32], rank: &BigUint) -> usize {
    listed[rank.to_usize().expect("a rank in the list")] as usize
}

impl Strata {
    pub fn new(projection: &Projection<'_>, weights: Weights) -> Result<Self> {
        let Some(listing) = projection.listing() else { return Self::counted(projection, weights) };
        let distance = |row: &[u32]| {
            row.iter().zip(&weights).map(|(&level, weights)| weights[level as usize]).sum::<u64>()
        };
        let by_distance = listing.iter().map(distance).zip(0..).into_group_map();
        let stratum =
            |(_, rows)| Stratum { rows, by_literal: Default::default(), slices: OnceLock::new() };
        Ok(Self::Listed(
            by_distance
                .into_iter()
                .sorted_unstable_by_key(|&(distance, _)| distance)
                .map(stratum)
                .collect(),
        ))
    }

    fn counted(projection: &Projection<'_>, weights: Weights) -> Result<Self> {
        if let Compiled::Diagram(diagram) = projection.compiled(Effort::Full)?
            && let Some(down) = Paths::new(&diagram.layers, &weights)
        {
            return Ok(Self::Counted { weights, down, up: OnceLock::new() });
        }
        // Unless it is the form that was chosen, it is only worth a short try.
        let is_chosen = matches!(projection.compiled(Effort::Full)?, Compiled::Decomposed(_));
        let rows = projection.decomposition(if is_chosen { Effort::Full } else { Effort::Quick });
        let rows =
            rows.and_then(|rows| Numbered::new(rows.clone(), weights, Effort::Full.limits()));
        Ok(Self::Numbered(rows.map_err(|_| too_many_distances())?.into()))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Listed(strata) => strata.len(),
            Self::Counted { down, .. } => down.totals().len(),
            Self::Numbered(rows) => rows.len(),
        }
    }

    pub fn count(&self, stratum: usize) -> BigUint {
        match self {
            Self::Listed(strata) => strata[stratum].rows.len().into(),
            Self::Counted { down, .. } => down.totals()[stratum].1.clone(),
            Self::Numbered(rows) => rows.count(stratum, &Condition::default()),
        }
    }

    /// The row for each pair of a stratum and a rank.
    pub fn rows(
        &self,
        projection: &Projection<'_>,
        numbers: impl ExactSizeIterator<Item = (usize, BigUint)>,
    ) -> Result<Configurations> {
        let mut rows = Configurations::new(projection.options.clone());
        rows.reserve(numbers.len());
        // A wave bounds the rows that are held twice.
        for wave in &numbers.chunks(WAVE) {
            let wave = wave.collect_vec();
            let piece = |numbers| self.piece_of_rows(projection, numbers);
            for piece in knobwise_cores::map("drawing rows", wave.chunks(PIECE), piece) {
                piece.iter().for_each(|row| rows.push(row));
            }
        }
        Ok(rows)
    }

    fn piece_of_rows(
        &self,
        projection: &Projection<'_>,
        numbers: &[(usize, BigUint)],
    ) -> Configurations {
        let mut rows = Configurations::new(projection.options.clone());
        rows.reserve(numbers.len());
        let numbers = numbers.iter().cloned();
        match self {
            Self::Listed(strata) => {
                let listing = projection.listing().expect("listed when the strata were made");
                for (stratum, rank) in numbers {
                    rows.push(listing.row(at_rank(&strata[stratum].rows, &rank)));
                }
            }
            Self::Counted { weights, down, .. } => {
                let numbers = numbers.map(|(stratum, rank)| (down.totals()[stratum].0, rank));
                down.for_each_row(&diagram_of(projection).layers, weights, numbers, |row| {
                    rows.push(row)
                });
            }
            Self::Numbered(numbered) => {
                let (anything, mut row) = (Condition::default(), vec![0; projection.options.len()]);
                for (stratum, rank) in numbers {
                    numbered.row(stratum, &anything, rank, &mut row);
                    rows.push(&row);
                }
            }
        }
        rows
    }

    /// If the rows are listed: all of them, the indexes of those of one stratum, and their bits.
    pub fn slices<'a>(
        &'a self,
        projection: &'a Projection<'_>,
        stratum: usize,
    ) -> Option<(&'a Configurations, &'a [u32], &'a Slices)> {
        let Self::Listed(strata) = self else { return None };
        let (listing, Stratum { rows, slices, .. }) = (projection.listing()?, &strata[stratum]);
        Some((listing, rows, slices.get_or_init(|| Slices::new(listing, rows))))
    }

    /// The rows of one stratum, or those of them in which `literal` holds.
    pub fn pool<'a>(
        &'a self,
        projection: &'a Projection<'_>,
        stratum: usize,
        literal: Option<Literal>,
    ) -> Result<Pool<'a>> {
        Ok(match self {
            Self::Listed(strata) => {
                let listing = projection.listing().expect("listed when the strata were made");
                let Stratum { rows, by_literal, .. } = &strata[stratum];
                let Some(literal) = literal else { return Ok(Pool::Listed(listing, rows)) };
                let holding = || {
                    rows.iter()
                        .copied()
                        .filter(|&row| literal.holds(listing.row(row as usize)))
                        .collect()
                };
                let mut known = by_literal.lock().unwrap_or_else(|poison| poison.into_inner());
                Pool::Filtered(listing, known.entry(literal).or_insert_with(holding).clone())
            }
            Self::Counted { weights, down, up } => {
                let diagram = diagram_of(projection);
                let Some(literal) = literal else {
                    return Ok(Pool::Counted { diagram, weights, down, stratum });
                };
                let up = up
                    .get_or_init(|| Upwards::new(diagram, weights))
                    .as_ref()
                    .ok_or_else(too_many_distances)?;
                Pool::Through(Through {
                    diagram,
                    weights,
                    down,
                    up,
                    distance: down.totals()[stratum].0,
                    literal,
                })
            }
            Self::Numbered(rows) => Pool::Numbered { rows, stratum, literal },
        })
    }

    /// For rows that are not listed: writes into `row` one of `stratum` in which `literal` holds, if
    /// it finds one. It is much like `wanted`, above all at the position `changed`.
    pub fn row_like(
        &self,
        projection: &Projection<'_>,
        (stratum, literal): (usize, Option<Literal>),
        (wanted, changed): (&[u32], usize),
        row: &mut [u32],
    ) -> Result<bool> {
        if let Self::Numbered(rows) = self {
            let condition = condition(rows, stratum, literal)?;
            return Ok(
                condition.is_some_and(|it| rows.row_like(stratum, &it, wanted, changed, row))
            );
        }
        let forced = literal.unwrap_or(Literal::is(changed, wanted[changed]));
        let pool = self.pool(projection, stratum, Some(forced))?;
        Ok(matches!(pool, Pool::Through(rows) if rows.row_like(wanted, row)))
    }
}
