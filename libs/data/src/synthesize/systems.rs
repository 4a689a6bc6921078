//! Six small systems with 21 properties. They have the options and the counts of the artificial
//! systems in the thesis on encodings, which gives no coefficients; the formulas are our own.

use std::sync::Arc;

use knobwise_expr::Expr;
use knobwise_space::{Encoding, FeatureModel, Space};
use knobwise_wording::{self as wording, listed, message, refuse};

use crate::{Data, Result};

pub struct System {
    pub name: &'static str,
    model: &'static str,
    /// Names and formulas. A name starts with the shape of the property's distribution.
    pub properties: &'static [(&'static str, &'static str)],
}

pub const SYSTEMS: [System; 6] = [
    System {
        name: "dataset-1",
        model: "options: [b1, b2, b3, {nn2: {first: 6, last: 48, step: 6}, nk3: [50, 400, 3200], nn3: {first: 0, last: 102, step: 17}}]",
        properties: &[
            ("bell", "60 + 14*b1 + 11*b2 - 9*b3 + 0.6*nn2 + 0.003*nk3 + 0.22*nn3"),
            ("bell_tailed", "40 + 12*b1 - 10*b2 + 8*b3 + 0.5*nn2 + 0.2*nn3 + 0.0002*b1*nn2*nk3"),
            ("bulks", "30 + 90*b1 + 210*b2 + 7*b3 + 0.4*nn2 + 0.002*nk3 + 0.003*nn2*nn3"),
            ("dumbbell", "25 + 240*b3 + 9*b1 + 0.5*nn2 + 0.15*nn3 - 0.004*b3*nk3 + 6*b1*b2"),
        ],
    },
    System {
        name: "dataset-2",
        model: "options: {nl1: {first: 1, last: 99, step: 2}, nl2: {first: 300, last: 1800, step: 300}, nl4: {first: 5, last: 115, step: 5}}",
        properties: &[
            ("bell", "50 + 0.9*nl1 + 0.05*nl2 + 0.7*nl4"),
            ("bell_tailed", "80 + 0.5*nl1 + 0.04*nl2 + 0.3*nl4 + 0.008*nl1*nl4"),
            ("bulks", "20 + 0.0004*nl2*nl2 + 0.4*nl1 + 0.002*nl4*nl4"),
            ("irregular", "max(0.1, 2 + 0.0001*nl1*nl2*nl4 - 0.05*nl4)"),
        ],
    },
    System {
        name: "dataset-3",
        model: "options: [b1, b2, b3, b4, b5, {nl3: {first: 1, last: 11, step: 1}}]",
        properties: &[
            ("bell", "70 + 13*b1 - 11*b2 + 9*b3 + 15*b4 - 7*b5 + 2.4*nl3"),
            ("bell_tailed", "45 + 8*b1 + 7*b2 - 6*b3 + 5*b5 + 1.1*nl3 + 1.3*b1*b4*nl3"),
            ("bulks", "15 + 60*b2 + 135*b5 + 5*b1 - 3*b3 + 0.9*nl3 + 0.7*b4*nl3"),
            ("dumbbell", "35 + 180*b4 + 6*b1 + 4*b2 - 5*b3*b5 + 0.18*nl3*nl3"),
        ],
    },
    System {
        name: "dataset-4",
        model: "options: [{b1: {options: [b11]}}, b2, b3, {b4: {mandatory: true, alternative: [b41, b42]}, nk1: [2, 27, 54]}]",
        properties: &[
            ("bell", "55 + 7*b1 + 6*b11 - 10*b2 + 12*b3 + 9*b41 + 0.3*nk1"),
            ("dumbbell", "20 + 150*b42 + 6*b1 + 5*b11 + 8*b2 - 4*b3 + 0.2*nk1"),
            ("irregular", "9 + 4*b1 + 6*b3 + 0.1*nk1 + 1.9*b11*b2*nk1 + 0.6*b41*b3*nk1"),
        ],
    },
    System {
        name: "dataset-5",
        model: "options: [b1, b2, {b3: mandatory, b4: {alternative: [b41, b42, b43]}, nn1: [0, 8, 16, 32, 48]}]",
        properties: &[
            ("bell", "48 + 11*b1 + 14*b2 + 5*b41 - 8*b42 + 12*b43 + 0.35*nn1"),
            ("dumbbell", "30 + 200*b1 + 9*b2 + 7*b4 + 6*b43 + 0.4*nn1 - 0.2*b1*nn1"),
            ("irregular", "12 + 5*b1 + 3*b4 + 0.2*nn1 + 0.06*b42*nn1*nn1 + 0.9*b1*b2*nn1"),
        ],
    },
    System {
        name: "dataset-6",
        model: "options: [{b1: {mandatory: true, alternative: [b11, b12]}}, b2, b3, {b4: {mandatory: true, alternative: [b41, b42, b43, b44, b45]}, nl1: {first: 8, last: 32768, factor: 8}, nn3: {first: 1, last: 64, factor: 2}}]",
        properties: &[
            (
                "bell",
                "90 + 16*b11 + 13*b2 - 18*b3 + 8*b41 - 11*b43 + 15*b45 + 0.0004*nl1 + 0.3*nn3",
            ),
            (
                "bulks",
                "40 + 110*b42 + 230*b44 + 340*b45 + 12*b12 + 9*b2*b3 + 0.0005*nl1 + 0.25*nn3",
            ),
            ("dumbbell", "28 + 300*b12 + 14*b2 + 9*b3 + 11*b43 - 8*b41 + 0.3*nn3 + 0.0006*b2*nl1"),
        ],
    },
];

impl System {
    pub fn named(name: &str) -> Result<&'static Self> {
        match SYSTEMS.iter().find(|system| system.name == name) {
            Some(system) => Ok(system),
            None => Err(message!("there is no system `{name}`")
                .advise(wording::suggestion(name, SYSTEMS.iter().map(|system| system.name)))),
        }
    }

    pub fn formula(&self, property: &str) -> Result<Expr> {
        match self.properties.iter().find(|(name, _)| *name == property) {
            Some((_, formula)) => Ok(Expr::parse(formula).expect("the formulas are tested")),
            None => {
                let known = self.properties.iter().map(|(name, _)| *name);
                refuse!(
                    "target" => "`{}` has no property `{property}`", self.name;
                    "use one of {}", listed(known)
                )
            }
        }
    }

    /// Its space, with nothing measured.
    pub fn data(&self) -> Data {
        // `b41` and `b42` are alternatives, not the values 41 and 42.
        let groups = ["b11", "b41"].into_iter().filter(|member| self.model.contains(member));
        let keep_binary: Vec<String> = groups.map(Into::into).collect();
        let space = FeatureModel::read(self.model.as_bytes())
            .and_then(|model| Space::from_model(&model, &keep_binary))
            .expect("the models are tested");
        Data::unmeasured(Arc::new(space), Encoding::default())
    }
}
