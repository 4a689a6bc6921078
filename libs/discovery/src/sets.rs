//! Lets a method treat "one of these values" as a single condition on an option without order.

use itertools::Itertools;
use knobwise_numeric::{Feature, Features};

use crate::rule::Condition;
use crate::{Discoverer, Discovery, Rule};

/// The most sets of one option. All sets of eight values fit, and the pairs of sixteen.
const MOST_SETS: usize = 128;

/// The binary features that stand for one option. At most one of `values` is 1 in a row.
pub struct Category {
    pub values: Vec<String>,
    /// If rows can have none of the values: the feature that is 0 in those.
    pub any: Option<String>,
}

/// `method`, with a further binary feature for each set of a category's values. Its rules still
/// speak only of the given features.
pub struct WithSets<'a> {
    pub method: &'a dyn Discoverer,
    pub categories: &'a [Category],
}

struct Set<'a> {
    category: &'a Category,
    members: Vec<&'a Feature>,
}

impl Set<'_> {
    /// No option has such a name, which cannot be written in a file.
    fn name(&self) -> String {
        self.members.iter().map(|member| &member.name).join("\0")
    }

    fn feature(&self, rows: usize) -> Feature {
        let codes = (0..rows).map(|row| self.members.iter().map(|it| it.codes[row]).sum());
        Feature { name: self.name(), levels: vec![0.0, 1.0], codes: codes.collect() }
    }

    /// The same as that a row's value is in the set, or is not.
    fn conditions(&self, is_in: bool) -> Vec<Condition> {
        let is = |feature: &String, value| Condition {
            feature: feature.clone(),
            least: value,
            most: value,
        };
        let is_member = |name: &String| self.members.iter().any(|member| member.name == *name);
        let excluded = self.category.values.iter().filter(|name| is_member(name) != is_in);
        let any = self.category.any.iter().filter(|_| is_in).map(|any| is(any, 1.0));
        excluded.map(|name| is(name, 0.0)).chain(any).collect()
    }
}

impl Category {
    /// One of each set and its complement, the small ones first.
    fn sets<'a>(&'a self, features: &'a Features) -> Vec<Set<'a>> {
        let varying = |name: &String| {
            features.columns().iter().find(|it| it.name == *name).filter(|it| !it.is_constant())
        };
        let members = self.values.iter().filter_map(varying).collect_vec();
        let has_none = self.any.as_ref().and_then(varying).is_some();
        let (count, mut sets) = (members.len() + usize::from(has_none), Vec::new());
        for size in 2..=count / 2 {
            let is_new = |places: &Vec<usize>| 2 * size < count || places[0] == 0;
            let further = (0..count).combinations(size).filter(is_new).take(MOST_SETS + 1);
            let further = further.collect_vec();
            if sets.len() + further.len() > MOST_SETS {
                break;
            }
            sets.extend(further.into_iter().map(|places| {
                let is_complement = places.contains(&members.len());
                let kept = (0..members.len()).filter(|at| places.contains(at) != is_complement);
                Set { category: self, members: kept.map(|at| members[at]).collect() }
            }));
        }
        sets
    }
}

impl Discoverer for WithSets<'_> {
    fn find(&self, features: &Features, target: &[f64]) -> Discovery {
        let sets = self.categories.iter().flat_map(|it| it.sets(features)).collect_vec();
        if sets.is_empty() {
            return self.method.find(features, target);
        }
        let further = sets.iter().map(|set| set.feature(target.len()));
        let columns = features.columns().iter().cloned().chain(further).collect();
        let Discovery { rules, notes } =
            self.method.find(&Features::new(target.len(), columns), target);
        let spelled_out =
            |condition: &Condition| match sets.iter().find(|set| set.name() == condition.feature) {
                Some(set) => set.conditions(condition.least == 1.0),
                None => vec![condition.clone()],
            };
        let rule = |rule: Rule| Rule::of(rule.conditions().iter().flat_map(spelled_out));
        Discovery { rules: rules.into_iter().map(rule).collect(), notes }
    }
}
