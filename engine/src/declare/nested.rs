//! The parameters of one method as a single parameter of another.

use std::sync::Arc;

use crate::{Argument, Arguments, Field, Param, Parameters, References};

/// The value of a [`crate::Type::Fields`] of the parameters `P`, if it is given.
pub struct Nested<P>(pub Option<P>);

impl<P: Parameters> Field for Nested<P> {
    fn of(arguments: &Arguments, name: &str) -> anyhow::Result<Self> {
        let Argument { value, files, .. } = Argument::of(arguments, name)?;
        if value.is_null() {
            return Ok(Self(None));
        }
        // The files of all fields stand in one list, in the order of the declaration.
        let mut files = files.into_iter();
        let inner = |Param { name, accepts, .. }: Param| {
            let (value, mut found) = (value[name].clone(), References::default());
            let count = accepts.normalize(&value, &mut found).map_or(0, |_| found.files.len());
            Arc::new(Argument { name, value, files: files.by_ref().take(count).collect() })
        };
        P::read(&Arguments::new(P::declared().0.into_iter().map(inner).collect()))
            .map(Some)
            .map(Self)
    }
}
