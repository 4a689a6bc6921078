//! The files that a study names, and whether they are still what went into the keys.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;
use knobwise_cache::Digest;
use knobwise_wording::require;

use crate::lock;

/// The coarsest file systems keep times in steps of this many seconds.
const CLOCK_STEP: i64 = 2;

/// What changes when a file is written or replaced. The inode's change time, unlike the
/// modification time, cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    inode: (u64, u64),
    length: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let (inode, changed) = ((file.dev(), file.ino()), (file.ctime(), file.ctime_nsec()));
        Some(Self { inode, length: file.len(), changed })
    }

    /// Whether the next write is certain to give another stamp.
    fn is_settled(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.changed.0.saturating_add(CLOCK_STEP) < now.as_secs() as i64
    }
}

/// A file that a study names, and its content when the study was compiled.
#[derive(Clone, Debug)]
pub struct InputFile {
    /// The path as the study has it. It is in no key, so it belongs in errors only.
    pub name: String,
    pub path: PathBuf,
    pub digest: Digest,
    /// A stamp under which the file is known to have that digest.
    verified: Arc<Mutex<Option<Stamp>>>,
}

impl InputFile {
    pub fn hash(name: &str, path: &Path) -> std::io::Result<Self> {
        let (digest, stamp) = digest_of(path)?;
        let verified = Arc::new(Mutex::new(stamp));
        Ok(Self { name: name.to_owned(), path: path.to_owned(), digest, verified })
    }

    /// Only ever returns the content that went into the key.
    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        let bytes =
            std::fs::read(&self.path).with_context(|| format!("{}: cannot be read", self.name))?;
        require!(Digest::of(&bytes) == self.digest, "{}: changed during the run", self.name; "run again");
        Ok(bytes)
    }

    /// Reads the file only if its stamp has changed.
    pub(crate) fn refuse_change(&self) -> anyhow::Result<()> {
        let mut verified = lock(&self.verified);
        if verified.is_some() && *verified == Stamp::of(&self.path) {
            return Ok(());
        }
        let (digest, stamp) = digest_of(&self.path).with_context(|| {
            format!("{}: changed during the run, and cannot be read", self.name)
        })?;
        require!(digest == self.digest, "{}: changed during the run, so nothing made since is kept", self.name; "run again. If the program itself writes to it, let it work on a copy in `{{scratch}}`");
        *verified = stamp;
        Ok(())
    }
}

fn digest_of(path: &Path) -> std::io::Result<(Digest, Option<Stamp>)> {
    // Checked first, since opening a pipe blocks and reading a device never ends.
    if !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    // Taken before the reading, so that a write meanwhile outdates it.
    let stamp = Stamp::of(path).filter(Stamp::is_settled);
    Ok((blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into(), stamp))
}
