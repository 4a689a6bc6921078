//! `join`: the columns of several tables side by side.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Message, Method, Output, Upstream, choice, parameters};
use knobwise_frame::{Frame, Partners};
use knobwise_wording::{self as wording, message, require};

use super::Derived;
use crate::analysis::results::per_row::PerRow;
use crate::analysis::results::selection::least_complete;
use crate::analysis::results::spellings::respelled;
use crate::analysis::results::{Columns, about, strs};
use crate::shared_parameters::repeated;

pub(super) struct Join;

choice! {
    enum How { Inner = "inner", Left = "left", Outer = "outer" }
}

parameters! {
    pub(super) struct Matching {
        on: Columns = Columns::accepted().about("Rows that agree in these columns are partners.").required(),
        how: How = How::TYPE
            .about("Which rows stay without a partner: none, those of the first table, or all.")
            .default("inner"),
    }
}

impl Method for Join {
    type Parameters = Matching;

    fn declaration(&self) -> Declaration {
        super::declare(
            "join",
            "Puts the rows of two or more steps side by side where they agree in some columns.",
        )
        .more_columns("those of each input; one whose name is taken becomes `STEP.NAME`")
    }

    fn check(&self, Matching { on, .. }: &Matching) -> Result<(), Message> {
        require!(!on.is_empty(), "on" => "the list is empty"; "name a column that the tables share");
        match repeated(on) {
            Some(name) => Err(message!("on" => "`{name}` is named twice"; "name it once")),
            None => Ok(()),
        }
    }

    fn run(&self, cell: &Cell, Matching { on, how }: Matching) -> Result<Output> {
        let steps = cell.gathered_steps();
        require!(steps.len() > 1, "a join needs two tables"; "write `from: [first, second]`");
        let mut tables = Vec::new();
        for (step, members) in &steps {
            let has_result = cell.members()[members.clone()].iter().any(Upstream::is_present);
            require!(has_result, "`{step}` has no result"; "mend that step first");
            let (table, _) = Derived::read(cell, members.clone(), None, &on, &on)?;
            for name in on.iter() {
                require!(
                    table.frame.has(name),
                    "on" => "`{step}` has no column `{name}`, only {}",
                    wording::listed(table.frame.names());
                    "give it that name with `rename` in a `table` step, or with `derive`"
                );
            }
            tables.push(table.with_own_bases());
        }
        let cells = least_complete(tables.iter().map(Derived::completeness));
        let mut tables = tables.into_iter();
        let mut joined = tables.next().expect("there are two");
        let mut notes = Vec::new();
        for (position, right) in (1..).zip(tables) {
            let (step, members) = &steps[position];
            let mut right = right.apart_from(&joined.frame, step, &on)?;
            for column in on.iter() {
                joined.spell_as(&right.frame, column)?;
                right.spell_as(&joined.frame, column)?;
            }
            let partners = joined.partners(&right, &on, how)?;
            let left_name = steps[..position].iter().map(|step| step.0).join("` and `");
            let sides = [(&*left_name, &joined), (step, &right)];
            let is_found = partners.unmatched[0].len() < joined.frame.rows();
            require!(
                is_found || how == How::Outer || sides.iter().any(|side| side.1.frame.rows() == 0),
                "on" => "no rows match: `{left_name}` has {}, and `{step}` has {}",
                values(&joined.frame, &on)?, values(&right.frame, &on)?;
                "spell them alike"
            );
            let mut facts = Vec::new();
            for (side, (name, table)) in sides.into_iter().enumerate() {
                let alone = table.frame.select(&strs(&on))?.take(&partners.unmatched[side]);
                if alone.rows() == 0 {
                    continue;
                }
                let stays = how.keeps(side);
                let fact = format!(
                    "{} of {} rows of `{name}` have no partner and {}: {}",
                    alone.rows(),
                    table.frame.rows(),
                    if stays { "get empty entries" } else { "are left out" },
                    values(&alone, &on)?
                );
                // Readers count empty entries, and a table that is looked up may well know more.
                facts.extend((!stays && (side == 0 || how == How::Inner)).then(|| fact.clone()));
                notes.push(Message::new(fact));
            }
            if partners.is_unique == [false; 2] {
                notes.push(message!(
                    "both `{left_name}` and `{step}` repeat the values of `on`, so each row is paired with several";
                    "to pair them one to one, add the columns that tell them apart"
                ));
            }
            joined.past.facts.extend(facts);
            joined.join(right, partners, &on, members.start as u32)?;
        }
        joined.past.cells = (cells.present, cells.expected);
        Ok(Output::new(joined).with_notes(notes))
    }
}

impl How {
    /// Side 0 is the left one.
    fn keeps(self, side: usize) -> bool {
        self == Self::Outer || (self == Self::Left && side == 0)
    }
}

/// The first few combinations of the columns `on`.
fn values(frame: &Frame, on: &[String]) -> Result<String> {
    const SHOWN: usize = 3;
    let (codes, count) = frame.codes(&strs(on))?;
    let firsts = (0..).zip(codes).unique_by(|it| it.1).take(SHOWN.min(count));
    let firsts = firsts.map(|it| it.0).collect_vec();
    let columns = frame.select(&strs(on))?.take(&firsts).columns();
    let row = |row| wording::quoted(&columns.iter().map(|it| it.values.get(row)).join(", "));
    let listed = (0..firsts.len()).map(row).join(", ");
    Ok(match count - firsts.len() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    })
}

impl Derived {
    /// Records each column's basis, since a joined row rests on more.
    fn with_own_bases(mut self) -> Self {
        let trail = &mut self.past.trail;
        for name in self.frame.names() {
            trail.bases.entry(name.into()).or_insert_with(|| trail.whole.clone());
        }
        self
    }

    /// With `step` before the names that `left` has too.
    fn apart_from(mut self, left: &Frame, step: &str, on: &[String]) -> Result<Self> {
        let new_name = |name: &str| match left.has(name) && !on.iter().any(|key| key == name) {
            true => format!("{step}.{name}"),
            false => name.to_owned(),
        };
        self.frame = self.frame.renamed(&new_name)?;
        let (past, rename) = (&mut self.past, |name: &mut String| *name = new_name(name));
        self.loans.iter_mut().flat_map(|loan| &mut loan.columns).for_each(|it| rename(&mut it.0));
        let keys = &mut past.keys;
        let lists =
            [&mut past.labels, &mut keys.options].into_iter().chain(keys.computed.values_mut());
        lists.flatten().chain(&mut keys.repetition).chain(&mut keys.row_key).for_each(rename);
        let computed = std::mem::take(&mut keys.computed).into_iter();
        keys.computed = computed.map(|(name, sources)| (new_name(&name), sources)).collect();
        let bases = std::mem::take(&mut past.trail.bases).into_iter();
        past.trail.bases = bases.map(|(name, basis)| (new_name(&name), basis)).collect();
        Ok(self)
    }

    /// Turns a column of numbers into text, if `other` has it as text.
    fn spell_as(&mut self, other: &Frame, column: &str) -> Result<()> {
        if self.frame.is_text(column) || !other.is_text(column) {
            return Ok(());
        }
        let texts = respelled(&self.frame, column, |_| true, other);
        self.update(&texts.map_err(|error| about("on", error))?)
    }

    fn partners(&self, right: &Self, on: &[String], how: How) -> Result<Partners> {
        // A failed cell has its labels alone. If they do not say which partner it would have had,
        // its row stays to show that the case is missing.
        let (trail, keys) = (&self.past.trail, self.past.keys.resolved(strs(on)));
        let are_labels = keys.iter().all(|key| self.past.labels.contains(key));
        let left_stays =
            |row: u32| how.keeps(0) || (!are_labels && trail.is_absent(&trail.whole, row as usize));
        let partners =
            self.frame.partners(&right.frame, &strs(on), [&left_stays, &|_| how.keeps(1)]);
        Ok(partners.map_err(|error| about("on", error))?)
    }

    fn join(
        &mut self,
        mut right: Self,
        partners: Partners,
        on: &[String],
        first_member: u32,
    ) -> Result<()> {
        let [left_rows, right_rows] = partners.rows.map(PerRow::from);
        let is_key = |name: &str| on.iter().any(|key| key == name);
        let added = right.frame.names().into_iter().filter(|name| !is_key(name)).collect_vec();
        right.frame = right.frame.select(&added)?;
        right.end_loans(is_key);
        right.past.trail.bases.retain(|name, _| !is_key(name));
        right.take(&right_rows);
        self.take(&left_rows);
        partners.keys.map(|keys| self.update(&keys)).transpose()?;

        let (past, Self { frame: added, past: mut right, loans }) = (&mut self.past, right);
        self.frame = self.frame.beside(&added)?;
        self.loans.extend(loans);
        past.trail.join(right.trail, first_member);
        past.empty_cells += right.empty_cells;
        past.facts.extend(right.facts);

        let keys = &mut past.keys;
        if partners.is_unique[1] {
            let sources = keys.resolved(strs(on));
            keys.computed
                .extend(added.names().into_iter().map(|name| (name.into(), sources.clone())));
            right.labels.retain(|label| on.contains(label) && !keys.computed.contains_key(label));
        } else {
            keys.computed.extend(right.keys.computed.into_iter().filter(|it| !on.contains(&it.0)));
            keys.options.extend(right.keys.options);
            match keys.repetition {
                None => keys.repetition = right.keys.repetition,
                Some(_) => keys.options.extend(right.keys.repetition),
            }
            keys.options = keys.options.iter().unique().cloned().collect();
            keys.row_key = keys.row_key.take().or(right.keys.row_key);
        }
        past.labels = past.labels.iter().chain(&right.labels).unique().cloned().collect();
        Ok(())
    }
}
