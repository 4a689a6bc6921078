//! What a search found, in words and as something to paste.

use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_expr::format_number;
use knobwise_process::Campaign;
use knobwise_wording::{Message, counted, message};

use super::confirmation::{Confirmation, Estimate};
use super::problem::{Configuration, Problem};
use super::trials::Trials;
use crate::outside::settings;

fn rounded(number: f64) -> String {
    format_number(format!("{number:.3e}").parse().unwrap_or(number))
}

fn interval(Estimate { low, high, .. }: Estimate) -> String {
    format!("95% interval {} to {}", rounded(low), rounded(high))
}

/// Each settable option's name and text, but for those that are inactive.
fn spelled(problem: &Problem, configuration: &[u32]) -> Vec<(String, String)> {
    let ground = &problem.ground;
    let setting = |index: u32| {
        let option = &ground.space.options()[index as usize];
        let text = option.text(configuration[index as usize]);
        (option.name.clone(), if text.is_empty() { "(none)".into() } else { text })
    };
    ground.settable().into_iter().map(setting).collect()
}

pub(super) fn findings(
    problem: &Problem,
    trials: &Trials,
    baseline: Option<&Configuration>,
    confirmation: Option<&Confirmation>,
) -> Vec<Message> {
    let tried = counted(trials.own().len(), "trial");
    let Some(winner) = trials.winner().map(|at| &trials.all[at]) else {
        return vec![match trials.front().len() {
            0 => message!("none of {tried} satisfies `subject_to`"; "loosen it, or raise `budget`"),
            size => {
                message!("after {tried}, the Pareto front holds {}", counted(size, "configuration"); "see the column `on_front`")
            }
        }];
    };
    let (objective, own) = (&problem.objectives[0], spelled(problem, &winner.configuration));
    let name = &objective.property;
    let listed = own.iter().map(|(name, text)| format!("{name}={text}")).join(" ");
    let mut findings = vec![message!("the best configuration after {tried} is {listed}")];
    match baseline {
        Some(baseline) if *baseline == winner.configuration => {
            findings.push(message!("it is the baseline: no trial was better"));
        }
        Some(baseline) => {
            let changed = spelled(problem, baseline)
                .into_iter()
                .zip(&own)
                .filter(|(before, after)| before != *after);
            let changes = changed
                .map(|((name, before), (_, after))| format!("{name} {before} → {after}"))
                .join(", ");
            findings.push(message!("it differs from the baseline in {changes}"));
        }
        None => {}
    }
    match confirmation {
        None => findings.extend(
            winner
                .feasible()
                .map(|values| message!("its `{name}` was {}", rounded(values[0] * objective.sign))),
        ),
        Some(Confirmation::Refuted(reason)) => {
            findings.push(message!("when it was measured again, {reason}"; "do not use it, and raise `repeat` in `measure`"));
        }
        Some(&Confirmation::Held { rounds, objective, gain }) => {
            findings.push(message!(
                "in {rounds} fresh runs its `{name}` is {} ({})",
                rounded(objective.value),
                interval(objective)
            ));
            findings.extend(
                gain.map(|(gain, is_percent)| verdict(gain, if is_percent { "%" } else { "" })),
            );
        }
    }
    findings
}

/// Says which values the baseline got for the options that the study leaves out, but for switches that are off.
pub(super) fn completed_baseline(
    problem: &Problem,
    baseline: &Configuration,
    given: &BTreeMap<String, String>,
) -> Option<Message> {
    let space = &problem.ground.space;
    let named = given.keys().filter_map(|name| space.find_option(name).ok()).collect_vec();
    let assumed = problem.ground.settable().into_iter().zip(spelled(problem, baseline)).filter(
        |(index, _)| {
            let option = &space.options()[*index as usize];
            !named.contains(index) && option.levels() > 1 && option.is_on(baseline[*index as usize])
        },
    );
    let assumed = assumed.map(|(_, (name, text))| format!("{name}={text}")).join(" ");
    (!assumed.is_empty()).then(|| message!("the baseline is taken to have {assumed}"; "if you use other values, add them to `baseline`"))
}

fn verdict(gain: Estimate, unit: &str) -> Message {
    let (size, interval) = (format!("{}{unit}", rounded(gain.value)), interval(gain));
    match gain {
        _ if gain.low > 0.0 => message!("it is {size} better than the baseline ({interval})"),
        _ if gain.high < 0.0 => {
            message!("it is worse than the baseline in those runs: {size} ({interval})"; "keep the baseline")
        }
        _ => {
            message!("it is not shown to differ from the baseline: {size} ({interval})"; "keep the baseline, or raise `confirm`")
        }
    }
}

/// The winner's commands as a script, and its filled templates, for each context in turn.
pub(super) fn files(
    problem: &Problem,
    campaign: &Campaign,
    winner: &Configuration,
) -> Vec<(String, String)> {
    let rows = problem.ground.contexts.each(winner);
    let all = rows.iter().map(|row| settings(problem.ground.space.options(), row)).collect_vec();
    campaign.procedure.as_files(&all)
}
