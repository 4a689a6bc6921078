//! `where`: tests on columns choose rows, and tests on options also restrict the space.

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_space::{ConfigOption, Space};
use knobwise_wording::{self as wording, Message, listed, message, quoted, refuse};

use super::table::Table;
use crate::sheet::{Column, Field};
use crate::{Result, Sheet};

/// The tests that the fields alone can answer, and those that must wait for the options.
/// The former come first, so that the rows they leave out need not be valid.
pub(super) fn split_by_need_of_options(
    tests: Vec<Expr>,
    sheet: &Sheet,
    model: Option<&Space>,
) -> (Vec<Expr>, Vec<Expr>) {
    // Without a model, a column of switches may turn out to be the parent of a one-hot group.
    let is_switch = |field: &Field| matches!(field.number(), Some(0.0 | 1.0));
    let is_plain = |name: &&str| match (sheet.find(name), model) {
        (None, _) => false,
        (Some(_), Some(space)) => option_name(space.given_names(), name).is_none(),
        (Some(at), None) => !sheet.columns[at].fields.iter().all(is_switch),
    };
    tests.into_iter().partition(|test| test.names().iter().all(is_plain))
}

/// The model's spelling of a name that may differ from it in case, as a column's may.
fn option_name<'a>(known: impl Iterator<Item = &'a str>, name: &str) -> Option<&'a str> {
    let alike = known.filter(|known| known.to_lowercase() == name.to_lowercase()).collect_vec();
    alike.iter().find(|known| **known == name).or(alike.iter().exactly_one().ok()).copied()
}

/// Those of `tests` that name only options.
pub(super) fn on_options(tests: Vec<Expr>, space: &Space) -> Vec<Expr> {
    let mut spell =
        |name: &String| option_name(space.given_names(), name).map(Expr::name).ok_or(());
    tests.iter().filter_map(|test| test.try_substitute(&mut spell).ok()).collect()
}

pub(super) fn restrict(space: Space, tests: &[Expr]) -> Result<Space> {
    if tests.is_empty() {
        return Ok(space);
    }
    space
        .restrict(&Expr::all(tests.iter().cloned()))
        .map_err(|error| Message::from(error).at("`where`").about("where"))
}

/// What a name in a test stands for.
enum Operand<'a> {
    Option(usize),
    /// An option, and the level that a member of its one-hot group stands for.
    Member(usize, u32),
    Fields(&'a Column),
    /// A column that the test compares with text, so that `"1.10"` is not `"1.1"`.
    Texts(&'a Column),
}

/// Keeps the rows that pass all tests.
pub(super) fn apply(tests: &[Expr], table: &mut Table, options: &[ConfigOption]) -> Result<()> {
    for test in tests {
        let kept = passing_rows(test, table, options)?;
        if kept.is_empty() {
            let sheet = &table.sheet;
            let values =
                test.names().into_iter().filter(|_| options.is_empty()).filter_map(|name| {
                    let values = sheet.columns[sheet.find(name)?].occurring();
                    Some(format!(
                        "{} holds {}",
                        quoted(name),
                        listed(values.map(|value| value.text))
                    ))
                });
            let error =
                message!("where" => "{}: no row passes `{test}`, so loosen `where`", sheet.name());
            return Err(error.advise(values.reduce(|all, next| format!("{all}; {next}"))));
        }
        let absent = test.compared_texts().into_iter().filter_map(|(name, text)| {
            wording::note_on_absent(
                name,
                text,
                table.sheet.columns[table.sheet.find(name)?].texts().iter(),
            )
        });
        let notes = absent.collect_vec();
        table.notes.extend(notes);
        table.keep(&kept);
    }
    Ok(())
}

fn passing_rows(test: &Expr, table: &Table, options: &[ConfigOption]) -> Result<Vec<u32>> {
    let (sheet, names) = (&table.sheet, test.names());
    let operands =
        names.iter().map(|name| operand(name, test, table, options)).collect::<Result<Vec<_>>>()?;
    let bound = test.bind(&names).expect("bound to its own names");
    let mut kept = Vec::new();
    for row in 0..sheet.rows() {
        let level = |option: usize| table.configurations().row(row)[option];
        let value = |name: usize| match operands[name] {
            Operand::Option(option) => options[option].value(level(option)),
            Operand::Member(option, member) => Value::Bool(level(option) == member),
            Operand::Texts(column) => Value::Text(column.text(row)),
            Operand::Fields(column) => match column.field(row) {
                Field::Missing => Value::Null,
                field => field.number().map_or(Value::Text(column.text(row)), Value::Number),
            },
        };
        match bound.test(&value) {
            Ok(passes) => kept.extend(passes.then_some(row as u32)),
            Err(error) => {
                refuse!("where" => "{}: in `where`, {error}", sheet.sources[0].place(row))
            }
        }
    }
    Ok(kept)
}

fn operand<'a>(
    name: &str,
    test: &Expr,
    table: &'a Table,
    options: &[ConfigOption],
) -> Result<Operand<'a>> {
    let members = options
        .iter()
        .filter_map(|option| option.one_hot.as_ref())
        .flat_map(|group| group.members.iter().flatten());
    let known = options.iter().map(|option| &option.name).chain(members).map(String::as_str);
    if let Some(name) = option_name(known, name) {
        let found = options.iter().enumerate().find_map(|(at, option)| {
            match option.level_of_member(name) {
                Some(level) => Some(Operand::Member(at, level)),
                None => (option.name == name).then_some(Operand::Option(at)),
            }
        });
        return Ok(found.expect("the name is an option's or a member's"));
    }
    let (sheet, at) = (&table.sheet, table.sheet.require(name, "where")?);
    let column = &sheet.columns[at];
    sheet.refuse_damaged(column)?;
    if test.compared_texts().iter().any(|(other, _)| *other == name) {
        return Ok(Operand::Texts(column));
    }
    sheet.refuse_unreadable(column)?;
    let is_measured = || {
        table.load.target_name().is_some_and(|target| sheet.find(target) == Some(at))
            || table.is_further_property(at)
            || column.occurring().count() > (sheet.rows() / 2).max(12)
    };
    if let Some(lookalike) = column.lookalike().filter(|_| !is_measured()) {
        refuse!(
            "where" => "{}: the column {} holds {lookalike}, so `where` must compare it with text in quotes",
            sheet.name(), quoted(&column.name)
        );
    }
    Ok(Operand::Fields(column))
}
