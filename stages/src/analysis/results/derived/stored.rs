//! A derived table in the cache. The columns that it takes over from another table are not stored
//! again: it names that table and the rows.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Artifact, Decode, Digest, Loader, Reader, TABLE, Upstream};
use knobwise_frame::Frame;
use serde::{Deserialize, Serialize};

use super::{DERIVED, Derived, Past};
use crate::analysis::results::per_row::PerRow;
use crate::analysis::results::trail::{Thread, Trail};

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Lender {
    Table(Digest),
    Derived(Digest),
}

/// Some columns of a derived table that are rows of a table upstream.
#[derive(Serialize, Deserialize)]
pub(super) struct Loan<Rows = PerRow> {
    lender: Lender,
    pub rows: Rows,
    /// The name of each here, and there.
    pub columns: Vec<(String, String)>,
}

/// The rows of a loan are mostly those of a thread.
#[derive(Serialize, Deserialize)]
enum StoredRows {
    OfThread(usize),
    Own(PerRow),
}

impl Loan {
    /// What `frame` has unchanged from `member`, if that is a table.
    pub fn of(frame: &Frame, member: &Upstream) -> Result<Option<Self>> {
        let (lender, theirs) = if *member.kind() == TABLE {
            let table = member.load::<Frame>()?;
            (Lender::Table(table.digest()), (*table).clone())
        } else if *member.kind() == DERIVED {
            let table = member.load::<Derived>()?;
            (Lender::Derived(table.digest()), table.frame.clone())
        } else {
            return Ok(None);
        };
        let shared = theirs.names().into_iter().filter(|name| frame.agrees_in(&theirs, name));
        let columns = shared.map(|name| (name.into(), name.into())).collect();
        Ok(Some(Self { lender, rows: PerRow::Counting(frame.rows() as u32), columns }))
    }
}

impl Loan<StoredRows> {
    fn columns(self, trail: &Trail, loader: &Loader) -> Result<Frame> {
        let theirs = match self.lender {
            Lender::Table(digest) => (*loader.load::<Frame>(digest)?).clone(),
            Lender::Derived(digest) => loader.load::<Derived>(digest)?.frame.clone(),
        };
        let rows = match &self.rows {
            StoredRows::OfThread(thread) => &trail.threads[*thread].rows,
            StoredRows::Own(rows) => rows,
        };
        let theirs = theirs.select(&self.columns.iter().map(|it| &*it.1).collect_vec())?;
        let names: foldhash::HashMap<_, _> =
            self.columns.iter().map(|it| (&*it.1, &it.0)).collect();
        Ok(rows.rows_of(&theirs.renamed(&|name| names[name].clone())?))
    }
}

impl Artifact for Derived {
    fn encode(&self) -> Vec<u8> {
        let (trail, names) = (&self.past.trail, self.frame.names());
        let stored = |Loan { lender, rows, columns }: &Loan| {
            let thread = trail.threads.iter().position(|thread| thread.rows == *rows);
            let rows = thread.map_or_else(|| StoredRows::Own(rows.clone()), StoredRows::OfThread);
            Loan { lender: *lender, rows, columns: columns.clone() }
        };
        let loans = self.loans.iter().map(stored).collect_vec();
        let lent: foldhash::HashSet<_> =
            loans.iter().flat_map(|loan| &loan.columns).map(|it| &*it.0).collect();
        let own = names.iter().copied().filter(|name| !lent.contains(name)).collect_vec();
        let head = postcard::to_stdvec(&(trail, &self.past, names, &loans));
        self.frame.select(&own).expect("it has them").encode_after(head.expect("a past serializes"))
    }

    fn frame(&self) -> Result<Frame> {
        Ok(self.frame.clone())
    }
}

impl Decode for Derived {
    const TAG: &'static str = "derived 2";
    const EARLIER: &'static [(&'static str, Reader<Self>)] = &[("derived", decode_whole)];

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let ((trail, past, names, loans), rest): ((_, _, Vec<&str>, Vec<Loan<StoredRows>>), _) =
            postcard::take_from_bytes(bytes)?;
        let mut frame = Frame::decode(rest)?;
        for loan in loans {
            frame = frame.beside(&loan.columns(&trail, loader)?)?;
        }
        Ok(Self { frame: frame.select(&names)?, past: Past { trail, ..past }, loans: Vec::new() })
    }
}

/// The layout that has all columns, and threads as plain lists.
fn decode_whole(bytes: &[u8], _: &Loader) -> Result<Derived> {
    let ((sources, threads, whole, bases, past), rest): ((_, Vec<_>, _, _, _), _) =
        postcard::take_from_bytes(bytes)?;
    let thread = |(sources, rows, coarsens): (Vec<u32>, Vec<u32>, _)| Thread {
        sources: sources.into(),
        rows: rows.into(),
        coarsens,
    };
    let trail = Trail { sources, threads: threads.into_iter().map(thread).collect(), whole, bases };
    Ok(Derived { frame: Frame::decode(rest)?, past: Past { trail, ..past }, loans: Vec::new() })
}
