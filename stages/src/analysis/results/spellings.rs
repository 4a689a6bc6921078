//! Where one table has a column as numbers and another has it as text, the numbers take the
//! spelling of the texts, so that `1e-5` meets `0.00001`.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use knobwise_data::are_spelled_alike;
use knobwise_frame::{Column, Frame, Scalar};
use knobwise_wording::require;

/// The same for all spellings of a number or a truth value.
fn meaning(text: &str) -> Option<String> {
    let whole = text.parse::<i64>().ok().map(|whole| whole.to_string());
    let number = || text.parse::<f64>().ok().map(|number| number.to_string());
    let truth = || text.to_lowercase().parse::<bool>().ok().map(|truth| truth.to_string());
    whole.or_else(number).or_else(truth)
}

/// Whether a column of text spells some value in two ways.
pub(super) fn has_twins(frame: &Frame, column: &str) -> Result<bool> {
    Ok(!frame.distinct_texts(column)?.into_iter().filter_map(meaning).all_unique())
}

/// The column of `frame` as text. The rows that `was_number` are spelled as in `model`.
pub(super) fn respelled(
    frame: &Frame,
    column: &str,
    was_number: impl Fn(usize) -> bool,
    model: &Frame,
) -> Result<Frame> {
    let mut known: HashMap<String, Vec<&str>> = HashMap::default();
    for text in model.distinct_texts(column)? {
        meaning(text).into_iter().for_each(|meaning| known.entry(meaning).or_default().push(text));
    }
    let respell = |(row, entry): (usize, Scalar)| -> Result<Option<String>> {
        let own = entry.to_string();
        let twins = was_number(row).then(|| known.get(&meaning(&own)?)).flatten();
        let Some(twins) = twins else { return Ok((entry != Scalar::Null).then_some(own)) };
        // A number no longer says whether it was written as 3.1 or as 3.10.
        let unlike = twins.iter().find(|twin| !are_spelled_alike(twin, &own)).or(twins.get(1));
        require!(
            unlike.is_none(),
            "`{column}` holds the text `{}` in one table and the number {own} in another, which may or may not be the same",
            unlike.unwrap_or(&"");
            "if the number is from a file, name its column under `text` in the `table` step; otherwise spell both alike"
        );
        Ok(Some(twins[0].to_owned()))
    };
    let texts: Vec<_> = frame.values(column)?.iter().enumerate().map(respell).try_collect()?;
    Ok(Frame::new(vec![Column::new(column, texts)])?)
}
