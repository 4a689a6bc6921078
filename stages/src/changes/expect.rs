//! `expect`: a gate on any table.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{
    Cell, Condition, Declaration, Kind, Method, Output, Stacked, Type, Upstream, parameters,
};
use knobwise_wording::{counted, refuse, require};

use super::account::Account;
use super::comparison::{COMPARISON, Comparison, Per};
use super::discover::{CHANGES, overall};
use super::wording::settings;

static VERDICT: Kind = Kind::of::<Account>("verdict").always_written().with_verdicts();

/// Of the configurations that newly fail in one pair.
const MOST_NAMED: usize = 5;

parameters! {
    pub(super) struct Expecting {
        that: Condition = Type::Expression
            .about("What every row must satisfy. A comparison with an empty entry does not hold.")
            .required(),
    }
}

pub(super) struct Expect;

impl Method for Expect {
    type Parameters = Expecting;

    fn declaration(&self) -> Declaration {
        let about = "Ends the run with status 3 if a row breaks a condition, or if configurations newly fail in a `compare` upstream. It never passes while a cell upstream has no result.";
        Declaration::new("expect", about)
            .reported(&crate::sections::VERDICTS)
            .gathers(&[])
            .reads_lineage()
            .version(2)
            .output(&VERDICT)
            .more_columns("those of its input, for each row that fails `that`")
    }

    fn run(&self, cell: &Cell, Expecting { that }: Expecting) -> Result<Output> {
        let lineage = cell.lineage();
        let missing = lineage.iter().filter(|upstream| !upstream.is_present()).count();
        require!(
            missing == 0,
            "the gate cannot pass: it rests on {} without a result", counted(missing, "cell");
            "mend what has failed, and run again"
        );
        let (mut failing, mut gaps) = (Vec::new(), Vec::new());
        let comparisons = lineage.iter().filter(|upstream| *upstream.kind() == COMPARISON);
        for comparison in comparisons.unique_by(|upstream| upstream.key()) {
            review(&*comparison.load()?, &mut failing, &mut gaps)?;
        }

        let Stacked { frame, origins, .. } = cell.gathered()?;
        let broken = frame.rows_where(&!that.0.clone()).map_err(|error| error.about("that"))?;
        let rows = counted(frame.rows(), "row");
        let headline = match broken.len() {
            0 if !failing.is_empty() => "failed: configurations that worked before now fail".into(),
            0 if frame.rows() == 0 => {
                format!("passed: there is no row that could break `{}`", *that)
            }
            0 => format!("passed: `{}` holds in {rows} of {}", *that, frame.rows()),
            count => format!("failed: `{}` is broken in {count} of {rows}", *that),
        };
        let is_unmet = !(broken.is_empty() && failing.is_empty());
        let told = lines_of_rows(&cell.members(), &origins, &broken)?;
        let lines = [vec![headline], failing, told, gaps].concat();
        Ok(Output::new(Account::of_gate(frame.take(&broken), lines, is_unmet)))
    }
}

/// Adds lines on what newly fails, and on what could not be compared.
fn review(
    comparison: &Comparison,
    failing: &mut Vec<String>,
    gaps: &mut Vec<String>,
) -> Result<()> {
    let options = comparison.options();
    for pair in comparison.pairs() {
        let title = comparison.title(pair);
        let line = |&row| match settings(comparison.data(), row, &options) {
            none if none.is_empty() => format!("{title}: now fails"),
            settings => format!("{title}: now fails with {settings}"),
        };
        failing.extend(pair.failing.iter().take(MOST_NAMED).map(line));
        if pair.failing.len() > MOST_NAMED {
            failing.push(format!("{title}: and with {} more", pair.failing.len() - MOST_NAMED));
        }
        match comparison.gap(pair) {
            Some(gap) if pair.rows.is_empty() && pair.failing.is_empty() => {
                refuse!("the gate cannot pass: {gap}"; "measure the same configurations in both")
            }
            gap => gaps.extend(gap),
        }
    }
    Ok(())
}

/// The `rows` of the gathered table in words, as far as their members have any.
fn lines_of_rows(members: &[Upstream], origins: &[usize], rows: &[u32]) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for rows in rows.chunk_by(|&a, &b| origins[a as usize] == origins[b as usize]) {
        let origin = origins[rows[0] as usize];
        let (member, first) = (&members[origin], origins.partition_point(|&at| at < origin));
        let own: Vec<Option<String>> = match member.kind() {
            kind if *kind == CHANGES => {
                member.load::<Account>()?.lines_of_rows().iter().cloned().map(Some).collect()
            }
            kind if *kind == COMPARISON => {
                let comparison = member.load::<Comparison>()?;
                let pairs = comparison.pairs().iter().filter(|_| comparison.per() == Per::Pair);
                pairs.map(|pair| overall(&comparison, pair)).collect()
            }
            _ => continue,
        };
        let labels =
            member.labels().into_iter().map(|(name, value)| format!("{name}={value}, ")).join("");
        let told = rows.iter().filter_map(|&row| own.get(row as usize - first)?.as_ref());
        lines.extend(told.map(|line| format!("{labels}{line}")));
    }
    Ok(lines)
}
