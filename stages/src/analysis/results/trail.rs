//! Where the entries of a derived table come from, so that no row counts more often than it was
//! observed.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use knobwise_frame::NO_ROW;
use serde::{Deserialize, Serialize};

use super::per_row::PerRow;

/// Positions in [`Trail::threads`], ascending.
pub(super) type Basis = Vec<usize>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Trail {
    pub sources: Vec<Source>,
    pub threads: Vec<Thread>,
    /// What a whole row rests on, and so each column that is not in `bases`.
    pub whole: Basis,
    pub bases: BTreeMap<String, Basis>,
}

/// A cell whose rows were passed on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Source {
    /// The way to it from a reader: a position among the members of each gather in turn.
    pub path: Vec<u32>,
    pub content: Content,
    /// If its rows are single runs, which stored run each is.
    pub runs: Vec<u128>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    /// The cell has failed.
    Absent,
    Measurements,
    Table,
    Statistics,
    Other,
}

/// Leads from each row to one row of a source, or to [`NO_ROW`]. A join has one for each table.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Thread {
    pub sources: PerRow,
    pub rows: PerRow,
    /// That of a group's statistic leads to where this other thread leads from the group's first row.
    pub coarsens: Option<usize>,
}

impl Thread {
    fn take(&self, rows: &PerRow) -> Self {
        Self { sources: self.sources.take(rows), rows: self.rows.take(rows), ..*self }
    }

    /// That of a table whose rows are those of its only source.
    fn straight(rows: usize) -> Self {
        Self { sources: PerRow::same(0, rows), rows: PerRow::Counting(rows as u32), coarsens: None }
    }
}

/// The member of a gather that some rows of its table come from.
pub(super) enum Member<'a> {
    Plain(Source),
    Derived(&'a Trail),
}

impl Trail {
    /// Of the table in which row `i` is from `members[member_of_row[i]]`.
    pub fn stacked(members: Vec<Member>, member_of_row: &[usize]) -> Self {
        let (mut sources, mut starts, mut derived) = (Vec::new(), Vec::new(), Vec::new());
        for (position, member) in (0..).zip(members) {
            let start = sources.len();
            match member {
                Member::Plain(source) => {
                    sources.push(source);
                    starts.push((start as u32, None));
                }
                Member::Derived(trail) => {
                    sources.extend_from_slice(&trail.sources);
                    starts.push((start as u32, Some(derived.len())));
                    derived.push(trail);
                }
            }
            sources[start..].iter_mut().for_each(|source| source.path.insert(0, position));
        }

        // A thread of the stack is made of at most one thread of each derived member. The rows of
        // the other members have a single one, which goes into the first of each basis.
        let mut parts: IndexSet<(bool, Vec<Option<usize>>)> = IndexSet::new();
        let mut basis = |own: Vec<&Basis>| {
            let most = own.iter().map(|basis| basis.len()).max().unwrap_or(1);
            let has_plain = derived.len() < starts.len();
            let part =
                |nth| (nth == 0 && has_plain, own.iter().map(|it| it.get(nth).copied()).collect());
            (0..most).map(|nth| parts.insert_full(part(nth)).0).sorted().collect_vec()
        };
        let whole = basis(derived.iter().map(|trail| &trail.whole).collect());
        let names = derived.iter().flat_map(|trail| trail.bases.keys()).unique();
        let of_column = |name: &String| {
            (name.clone(), basis(derived.iter().map(|trail| trail.of_column(name)).collect()))
        };
        let bases = names.map(of_column).collect();

        let thread = |(has_plain, own): &(bool, Vec<Option<usize>>)| {
            let mut thread = match (starts.len(), &derived[..], &own[..]) {
                (1, [], _) => Thread::straight(member_of_row.len()),
                (1, [trail], &[Some(own)]) => {
                    Thread { coarsens: None, ..trail.threads[own].clone() }
                }
                _ => {
                    let mut seen = vec![0; starts.len()];
                    let follow = |&member: &usize| {
                        let ((start, index), row) = (starts[member], seen[member]);
                        seen[member] += 1;
                        let found = match index {
                            None => has_plain.then_some((start, row)),
                            Some(index) => own[index]
                                .map(|thread| &derived[index].threads[thread])
                                .filter(|thread| thread.sources.get(row) != NO_ROW)
                                .map(|it| (start + it.sources.get(row), it.rows.get(row))),
                        };
                        found.unwrap_or((NO_ROW, NO_ROW))
                    };
                    let (sources, rows): (Vec<_>, Vec<_>) =
                        member_of_row.iter().map(follow).unzip();
                    Thread { sources: sources.into(), rows: rows.into(), coarsens: None }
                }
            };
            let finer =
                own.iter().zip(&derived).map(|(own, trail)| trail.threads[(*own)?].coarsens);
            let finer = finer.collect_vec();
            if finer.iter().any(Option::is_some) {
                thread.coarsens = parts.get_index_of(&(*has_plain, finer));
            }
            thread
        };
        Self { threads: parts.iter().map(thread).collect(), sources, whole, bases }
    }

    pub fn of_column(&self, name: &str) -> &Basis {
        self.bases.get(name).unwrap_or(&self.whole)
    }

    /// What is computed from these columns rests on. A row's own value stays an observation when
    /// its group's mean is taken from it.
    pub fn of_columns<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Basis {
        let all = names.into_iter().flat_map(|name| self.of_column(name)).copied();
        let all = all.sorted().dedup().collect_vec();
        let is_needed = |&thread: &usize| {
            let coarsens = |&thread: &usize| self.threads[thread].coarsens;
            !std::iter::successors(coarsens(&thread), coarsens).any(|finer| all.contains(&finer))
        };
        match all.is_empty() {
            true => self.whole.clone(),
            false => all.iter().copied().filter(is_needed).collect(),
        }
    }

    /// The basis of what each row has in common with the row `firsts[row]`.
    pub fn coarsened(&mut self, basis: &[usize], firsts: &PerRow) -> Basis {
        let coarsen = |&finer: &usize| {
            let thread = Thread { coarsens: Some(finer), ..self.threads[finer].take(firsts) };
            self.threads.iter().position(|known| *known == thread).unwrap_or_else(|| {
                self.threads.push(thread);
                self.threads.len() - 1
            })
        };
        basis.iter().map(coarsen).sorted().collect()
    }

    pub fn take(&mut self, rows: &PerRow) {
        self.threads.iter_mut().for_each(|thread| *thread = thread.take(rows));
    }

    /// Puts `right` beside it. The columns of both must have their `bases`. `first_member` is the
    /// position of the first cell of `right` among the members of the join.
    pub fn join(&mut self, mut right: Self, first_member: u32) {
        let (sources, threads) = (self.sources.len() as u32, self.threads.len());
        right.sources.iter_mut().for_each(|source| source.path[0] += first_member);
        for thread in &mut right.threads {
            thread.sources = thread.sources.map(|it| if it == NO_ROW { it } else { it + sources });
            thread.coarsens = thread.coarsens.map(|finer| finer + threads);
        }
        let bases = right.bases.values_mut().chain([&mut right.whole]);
        bases.flatten().for_each(|thread| *thread += threads);
        self.sources.extend(right.sources);
        self.threads.extend(right.threads);
        self.whole.extend(right.whole);
        self.bases.extend(right.bases);
    }

    /// What the sources hold that the threads of `basis` lead to from a row.
    pub fn contents(&self, basis: &[usize], row: usize) -> impl Iterator<Item = Content> {
        let source = move |&thread: &usize| {
            self.sources.get(self.threads[thread].sources.get(row as u32) as usize)
        };
        basis.iter().filter_map(source).map(|source| source.content)
    }

    pub fn has_failures(&self) -> bool {
        self.sources.iter().any(|source| source.content == Content::Absent)
    }

    /// Whether the row only holds the place of failed cells.
    pub fn is_absent(&self, basis: &[usize], row: usize) -> bool {
        let mut contents = self.contents(basis, row).peekable();
        contents.peek().is_some() && contents.all(|content| content == Content::Absent)
    }
}
