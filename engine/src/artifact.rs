//! The results of cells, in memory and as bytes.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use knobwise_cache::Digest;
use knobwise_frame::Frame;

use crate::Loader;

/// A cell's result.
pub trait Artifact: Any + Send + Sync {
    /// Canonical bytes: equal values give equal bytes, and [`Decode`] gives a value that no stage
    /// can tell from this one. They may refer to a result upstream by its [`Handle::digest`].
    fn encode(&self) -> Vec<u8>;

    /// The result as `show`, the result files and gathers see it.
    fn frame(&self) -> anyhow::Result<Frame>;

    /// The start of [`Self::frame`]: at least its first `_rows` rows.
    fn frame_start(&self, _rows: usize) -> anyhow::Result<Frame> {
        self.frame()
    }

    /// The single runs behind [`Self::frame`], if its rows sum up measurements.
    fn runs(&self) -> anyhow::Result<Option<Runs>> {
        Ok(None)
    }

    /// What `check` says that a file was read as.
    fn overview(&self) -> Option<String> {
        None
    }

    /// Further result files of a final step, each as an extension and its content.
    fn files(&self) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        Ok(Vec::new())
    }

    /// What `run` says of it, if its kind is one [`Kind::with_verdicts`].
    fn verdict(&self) -> Option<Verdict> {
        None
    }
}

/// A result in words.
pub struct Verdict {
    pub lines: Vec<String>,
    /// Whether it breaks what the study expects, so that the run must not end in success.
    pub is_unmet: bool,
}

/// Measurements, one row for each run.
pub struct Runs {
    pub frame: Frame,
    /// For each row. Two are equal exactly if they are one stored run, whichever cells show it.
    pub identities: Vec<u128>,
}

pub trait Decode: Artifact + Sized {
    /// Stands before the bytes in the cache, so that two types never share a digest.
    const TAG: &'static str;

    /// The tags that earlier releases stored it under, each with the reader of that layout.
    const EARLIER: &'static [(&'static str, Reader<Self>)] = &[];

    fn decode(bytes: &[u8], loader: &Loader) -> anyhow::Result<Self>;
}

pub type Reader<T> = fn(&[u8], &Loader) -> anyhow::Result<T>;

pub(crate) type Decoder = fn(&[u8], &Loader) -> anyhow::Result<Arc<dyn Artifact>>;

pub(crate) fn decode_as<T: Decode>(
    blob: &[u8],
    loader: &Loader,
) -> anyhow::Result<Arc<dyn Artifact>> {
    let (read, bytes) = [(T::TAG, T::decode as Reader<T>)]
        .iter()
        .chain(T::EARLIER)
        .find_map(|&(tag, read)| Some((read, after_tag(blob, tag)?)))
        .ok_or_else(|| anyhow::anyhow!("the cached result is not a {}", T::TAG))?;
    Ok(Arc::new(read(bytes, loader)?))
}

pub(crate) fn untagged<T: Decode>(blob: &[u8]) -> Option<&[u8]> {
    after_tag(blob, T::TAG)
}

fn after_tag<'a>(blob: &'a [u8], tag: &str) -> Option<&'a [u8]> {
    blob.strip_prefix(tag.as_bytes())?.strip_prefix(b"\0")
}

/// What a step gives, as the study language checks it. Kinds may share a Rust type.
pub struct Kind {
    pub name: &'static str,
    /// Whether `run` prints it as a table.
    pub is_printed: bool,
    /// Whether `run` writes its files even if another step reads it.
    pub is_always_written: bool,
    /// Whether `run` asks each result for its [`Artifact::verdict`].
    pub has_verdicts: bool,
    /// The column that tells the rows of one result apart, if one does.
    pub row_key: Option<&'static str>,
    /// How many rows of a step the report previews. Most results take a while to read.
    pub previewed_rows: usize,
    pub(crate) decode: Decoder,
}

impl Kind {
    pub const fn of<T: Decode>(name: &'static str) -> Self {
        Self {
            name,
            is_printed: true,
            is_always_written: false,
            has_verdicts: false,
            row_key: None,
            previewed_rows: 15,
            decode: decode_as::<T>,
        }
    }

    /// For results that are meant for a reader, such as rankings.
    pub const fn always_written(self) -> Self {
        Self { is_always_written: true, ..self }
    }

    pub const fn with_verdicts(self) -> Self {
        Self { has_verdicts: true, ..self }
    }

    pub const fn previewing(self, previewed_rows: usize) -> Self {
        Self { previewed_rows, ..self }
    }

    pub const fn with_row_key(self, column: &'static str) -> Self {
        Self { row_key: Some(column), ..self }
    }

    /// For results whose point is their [`Artifact::files`].
    pub const fn unprinted(self) -> Self {
        Self { is_printed: false, ..self }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub static TABLE: Kind = Kind::of::<Frame>("table").previewing(60);

impl Artifact for Frame {
    fn encode(&self) -> Vec<u8> {
        Self::encode(self)
    }

    fn frame(&self) -> anyhow::Result<Frame> {
        Ok(self.clone())
    }

    fn frame_start(&self, rows: usize) -> anyhow::Result<Frame> {
        Ok(self.head(rows))
    }
}

impl Decode for Frame {
    const TAG: &'static str = "table";

    fn decode(bytes: &[u8], _: &Loader) -> anyhow::Result<Self> {
        Ok(Self::decode(bytes)?)
    }
}

/// A cached result in memory.
pub struct Handle<T> {
    pub(crate) digest: Digest,
    pub(crate) value: Arc<T>,
}

impl<T: Decode> Handle<T> {
    /// For a value that a method makes for its own use. No stored result may refer to it.
    pub fn unstored(value: T) -> Self {
        let output = [T::TAG.as_bytes(), b"\0", &value.encode()].concat();
        Self { digest: Digest::of(&output), value: Arc::new(value) }
    }
}

impl<T> Handle<T> {
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self { digest: self.digest, value: self.value.clone() }
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// What a method returns.
pub struct Output {
    tag: &'static str,
    pub(crate) value: Arc<dyn Artifact>,
    pub(crate) notes: Vec<String>,
}

impl Output {
    pub fn new<T: Decode>(value: T) -> Self {
        Self { tag: T::TAG, value: Arc::new(value), notes: Vec::new() }
    }

    /// Things that the user should know, such as dropped rows. They are cached with the result
    /// and shown on every run, so they must not name paths or steps.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item: Into<crate::Message>>) -> Self {
        self.notes.extend(notes.into_iter().map(|note| note.into().to_string()));
        self
    }

    pub(crate) fn blob(&self) -> Vec<u8> {
        let mut blob = self.value.encode();
        blob.splice(0..0, self.tag.bytes().chain([0]));
        blob
    }
}
