//! The test rows of a model in data that its sample did not come from.

use anyhow::Result;
use itertools::Itertools;
use knobwise_wording::{Message, counted, listed, message, refuse, require};

use crate::data::dataset::{Dataset, Measured};
use crate::prediction::learn::Fitted;
use crate::prediction::test_rows::TestRows;
use crate::related::{Kinship, Translation, counterpart, lack_of};

/// The rows of `other` in the model's encoding. The sample's are those that it has too.
pub(super) fn rows(
    model: &Fitted,
    other: &Dataset,
    test: TestRows,
) -> Result<(Measured, Option<Message>)> {
    let (sample, name) = (model.sample(), &model.sample().target()?.name);
    let translation = Translation::new(sample, other, true)?;
    let property = counterpart(sample, other, name).ok_or_else(|| lack_of(name))?;
    let missing = translation.unlinked(&sample.space().all_options());
    require!(
        missing.is_empty(),
        "from" => "the model needs {}, which the data to test on lacks or has with other values", listed(missing);
        "use `rename` or `where` in its `load`"
    );
    if let Some(why) = translation.unknown_value() {
        refuse!(
            "from" => "the model cannot predict {}, such as one in which {why}", counted(translation.left_out, "row");
            "leave them out with `where` in `load`, or give both the same `model`"
        );
    }
    let sampled = sample.measured_rows()?;
    let own = Kinship::new(&translation, name, &|row| sampled.binary_search(&row).is_ok()).twins;
    let is_tested = |row: &u32| {
        let is_sampled = own.binary_search(row).is_ok();
        test.takes(is_sampled) && !property.values[*row as usize].is_nan()
    };
    let rows = translation.rows.iter().copied().filter(is_tested).collect_vec();

    let mut has_seen = false;
    for related in model.related() {
        let is_tested = |row: u32| rows.binary_search(&row).is_ok();
        let Ok(shared) = Translation::new(other, related, true) else { continue };
        let seen = Kinship::new(&shared, &property.name, &is_tested).twins;
        let kin = Kinship::new(&Translation::new(sample, related, true)?, name, &|_| false).kin;
        let leaked = seen.iter().filter(|row| kin.binary_search(row).is_ok()).count();
        require!(
            leaked == 0 || test != TestRows::Rest,
            "from" => "the model's related data holds {leaked} of these test rows, in the model's own context";
            "leave that context out with `where` in its `load`"
        );
        has_seen |= !seen.is_empty();
    }
    let note = has_seen.then(|| {
        message!("the model had these rows as related data, so this is no error on unseen rows, but says how far they are from its own context")
    });
    let target = rows.iter().map(|&row| property.values[row as usize]).collect();
    Ok((Measured { features: translation.features(&rows), target, rows }, note))
}
