//! What a caller chooses, beside the study itself.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use knobwise_cancellation::Cancellation;
use knobwise_engine::{Registry, Surroundings};

use crate::event::Observer;

#[derive(Clone)]
pub struct Settings {
    /// Overrides, each `NAME=VALUE` or `STEP.PARAMETER=VALUE`. A value is YAML.
    pub set: Vec<String>,
    /// The cache's folder, in place of `.knobwise` beside the study.
    pub cache: Option<PathBuf>,
    /// The folder for result files, in place of `results/NAME` beside the study.
    pub out: Option<PathBuf>,
    /// How many cells run at once. The default is the number of cores.
    pub jobs: usize,
    /// The `knobwise` executable of this release. It supervises outside programs and runs the tasks
    /// of a cluster. The default is the one in `PATH`.
    pub helper: PathBuf,
    /// Cancel a clone of it, and each call that is at work returns [`crate::Cancelled`].
    pub cancellation: Cancellation,
    pub observer: Observer,
    /// The methods that a study can use. A program may add its own:
    ///
    /// ```
    /// use knobwise::{Column, Frame, Settings, Study};
    /// use knobwise_engine::{Cell, Declaration, Method, Output, Type, parameters};
    ///
    /// parameters! {
    ///     struct Side {
    ///         of: f64 = Type::number(..).about("The number.").required(),
    ///     }
    /// }
    ///
    /// struct Square;
    ///
    /// impl Method for Square {
    ///     type Parameters = Side;
    ///
    ///     fn declaration(&self) -> Declaration {
    ///         Declaration::new("square", "Squares a number.").columns(&["square"])
    ///     }
    ///
    ///     fn run(&self, _: &Cell, Side { of }: Side) -> anyhow::Result<Output> {
    ///         Ok(Output::new(Frame::new(vec![Column::new("square", [of * of])])?))
    ///     }
    /// }
    ///
    /// let (mut settings, folder) = (Settings::default(), tempfile::tempdir()?);
    /// settings.registry.add(Square);
    /// let text = "steps: {area: {stage: square, sweep: {of: [2, 3]}}}";
    /// let study = Study::from_text(text, folder.path().join("squares.yaml"), &settings)?;
    /// study.run()?;
    /// assert_eq!(study.table("area")?.to_csv(), b"area.of,square\n2,4.0\n3,9.0\n");
    /// # anyhow::Ok(())
    /// ```
    pub registry: Registry,
}

impl Default for Settings {
    fn default() -> Self {
        let Surroundings { helper, cancellation, .. } = Surroundings::default();
        Self {
            set: Vec::new(),
            cache: None,
            out: None,
            jobs: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            helper,
            cancellation,
            observer: Observer::default(),
            registry: knobwise_stages::registry(),
        }
    }
}
