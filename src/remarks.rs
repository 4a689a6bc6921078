//! The notes and failures of many cells, as a few notices.

use indexmap::IndexMap;
use knobwise_engine::{CellId, Evaluation, Step};
use knobwise_runner::history::Counts;
use knobwise_runner::{Project, Remark};
use knobwise_wording::{counted, message};

use crate::notice::{Level, MOST_SHOWN, Notice, Status};

/// The notes of `cells`, then the failures of all cells.
pub(crate) fn review(
    project: &Project,
    evaluation: &Evaluation,
    cells: &[CellId],
) -> (Status, Vec<Notice>) {
    let mut notices = notes(project, evaluation, cells);
    if let lost @ 1.. = evaluation.measured_anew() {
        let [was, is] = if lost == 1 { ["was", "is"] } else { ["were", "are"] };
        let lost = counted(lost, "measurement");
        notices.push(Notice::warning(message!("{lost} {was} lost and {is} measured anew")));
    }
    let (steps, before) = (project.graph.steps(), notices.len());
    for step in steps {
        let failures = knobwise_runner::failures(evaluation, step.cells.clone());
        notices.extend(condense(project, &failures, Level::Error));
    }
    // A step that can read none of its files means bad input, rather than cells that failed.
    let is_unreadable = |step: &Step| {
        step.from.is_empty()
            && Counts::of(evaluation, step.cells.clone()).failed == step.cells.len()
    };
    let status = match notices.len() > before {
        false => Status::Success,
        true if steps.iter().any(is_unreadable) => Status::BadInput,
        true => Status::Faults,
    };
    (status, notices)
}

pub(crate) fn notes(project: &Project, evaluation: &Evaluation, cells: &[CellId]) -> Vec<Notice> {
    let of_step = |(_, cells): (_, &[CellId])| {
        condense(project, &knobwise_runner::notes(evaluation, cells.iter().copied()), Level::Note)
    };
    project.graph.by_step(cells).flat_map(of_step).collect()
}

/// Many remarks of one step that differ only in their numbers are told by the first.
fn condense(project: &Project, remarks: &[Remark], level: Level) -> Vec<Notice> {
    let mut by_wording: IndexMap<String, Vec<&Remark>> = IndexMap::new();
    for remark in remarks {
        let wording =
            remark.message.to_string().replace(|letter: char| letter.is_ascii_digit(), "");
        by_wording.entry(wording).or_default().push(remark);
    }
    let groups: Vec<_> = by_wording
        .values()
        .flat_map(|alike| alike.chunks(if alike.len() > MOST_SHOWN { alike.len() } else { 1 }))
        .collect();
    let rest = groups.get(MOST_SHOWN).map(|first| {
        let step = &project.graph.step_of(first[0].cell).name;
        let more = counted(groups.len() - MOST_SHOWN, "more message");
        Notice::new(level, message!("{step}: {more}"; "`knobwise why` shows those of a cell"))
    });
    groups.iter().take(MOST_SHOWN).map(|group| notice(project, group, level)).chain(rest).collect()
}

/// A failure that is about a parameter shows where the study sets it.
fn notice(Project { study, graph, .. }: &Project, group: &[&Remark], level: Level) -> Notice {
    let Remark { message, cell, .. } = group[0];
    let others = group.iter().map(|remark| remark.cells).sum::<usize>() - 1;
    let mut place = graph.describe(*cell);
    if others > 0 && group.len() == 1 {
        place += &format!(" and {}", counted(others, "more cell"));
    }
    let mut message = message.clone().at(place);
    if group.len() > 1 {
        *message.advice.as_mut().unwrap_or(&mut message.fact) +=
            &format!(" (likewise {others} more cells; `knobwise why` shows their numbers)");
    }
    // The message of a step that reads a file names the place in that file.
    let is_located = level == Level::Error && !graph.is_source(*cell);
    match is_located.then(|| study.locate(graph.step_index(*cell), &message)).flatten() {
        Some(diagnostic) => Notice::located(level, &diagnostic),
        None => Notice::new(level, message),
    }
}
