//! What the columns of a table say of how its rows came about, going by their names and entries.

use anyhow::Result;
use itertools::Itertools;
use knobwise_frame::Frame;

use crate::prediction::learn::METHODS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Says how a sample was drawn.
    Sampler,
    /// Of a sample. One seed gives samples that hold each other.
    Size,
    /// Says what was done with a sample.
    Learner,
    /// Anything else, such as a system.
    Case,
}

const SAMPLER_NAMES: &str = "drawn sample sampled sampler sampling";
const SAMPLER_ENTRIES: &str = "behnken composite distance plackett solver wise";
const LEARNER_NAMES: &str = "learn learner learning regressor";
/// Alone, such a word may as well name a feature model or a machine.
const LEARNER_OWNERS: &str = "fit forest init model rf train training tree";
const DATA_NAMES: &str = "data dataset noise system";

fn has_word(text: &str, among: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|char: char| !char.is_alphabetic());
    words.any(|word| among.split(' ').contains(&word))
}

pub(super) fn is_seed(column: &str) -> bool {
    let name = column.to_lowercase();
    name.ends_with("seed") || name.ends_with("random_state") || has_word(&name, "seed")
}

/// The step of a sweep column, which is named `STEP.KEY`.
fn step_of(column: &str) -> Option<&str> {
    Some(column.split_once('.')?.0)
}

/// The role of each of `columns`, which are in the order of the table.
pub(super) fn roles(frame: &Frame, columns: &[String]) -> Result<Vec<Role>> {
    let own = columns.iter().map(|column| own_role(frame, column)).collect::<Result<Vec<_>>>()?;
    let of_step = |step: &str| {
        let is_telling = |(column, role): &(&String, &Role)| {
            step_of(column) == Some(step) && **role != Role::Case
        };
        columns.iter().zip(&own).find(is_telling).map(|(_, &role)| role)
    };
    let (mut roles, mut is_after_sampler) = (Vec::new(), false);
    for (column, &own) in columns.iter().zip(&own) {
        let role = match step_of(column).map(|step| (step, of_step(step))) {
            None => own,
            Some(_) if own == Role::Size => own,
            Some((_, Some(Role::Size))) => Role::Sampler,
            Some((_, Some(role))) => role,
            // Sweep columns stand in the order of their steps.
            Some((step, None))
                if is_after_sampler && is_seed(column) && !has_word(step, DATA_NAMES) =>
            {
                Role::Learner
            }
            Some((_, None)) => Role::Case,
        };
        is_after_sampler |= matches!(role, Role::Sampler | Role::Size);
        roles.push(role);
    }
    Ok(roles)
}

fn own_role(frame: &Frame, column: &str) -> Result<Role> {
    let entries = frame.distinct_texts(column)?;
    let is_learner = |entry: &&str| METHODS.iter().any(|method| method.name == *entry);
    let is_sampling = has_word(column, SAMPLER_NAMES);
    let is_sampler =
        column.ends_with("method") && entries.iter().any(|entry| has_word(entry, SAMPLER_ENTRIES));
    let is_swept_size = column.ends_with(".size") && !has_word(column, DATA_NAMES);
    Ok(if is_swept_size || (is_sampling && has_word(column, "size")) {
        Role::Size
    } else if is_sampling || is_sampler {
        Role::Sampler
    } else if has_word(column, LEARNER_NAMES)
        || (is_seed(column) && has_word(column, LEARNER_OWNERS))
        || (!entries.is_empty() && entries.iter().all(is_learner))
    {
        Role::Learner
    } else {
        Role::Case
    })
}
