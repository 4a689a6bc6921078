//! `.gz` and `.tar.gz`.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use knobwise_wording::{Message, listed, message};

use crate::Result;

/// Ten times the largest published file of measurements.
pub(super) const MAX_BYTES: u64 = 1 << 30;

/// The content of a `.gz` file or of the one file in a `.tar.gz`. Other bytes come back as they are.
pub fn unpack<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let unpacked = if bytes.starts_with(&[0x1f, 0x8b]) {
        inflate(bytes).map(Cow::Owned)
    } else {
        check_size(bytes.len() as u64).map(|()| Cow::Borrowed(bytes))
    };
    unpacked.map_err(|error| match error.downcast::<Message>() {
        Ok(refusal) => refusal.at(name),
        Err(error) => {
            message!("{name}: the archive is damaged ({error})"; "get or pack it again")
        }
    })
}

fn refusal(message: Message) -> io::Error {
    io::Error::other(message)
}

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_BYTES {
        return Err(refusal(message!("holds more than 1 GiB"; "split it, or save it as Parquet")));
    }
    Ok(())
}

fn inflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut stream = MultiGzDecoder::new(bytes).take(2 * MAX_BYTES);
    let mut head = Vec::new();
    stream.by_ref().take(512).read_to_end(&mut head)?;
    let mut whole = head.as_slice().chain(stream);
    if head.get(257..262) != Some(b"ustar") {
        // The trailer holds the size modulo 2^32. A cut file has noise there, so it is only a hint.
        let hint = bytes.last_chunk().map_or(0, |&size| u32::from_le_bytes(size));
        return read_all(whole, u64::from(hint).min(MAX_BYTES).min(1024 * bytes.len() as u64));
    }
    let content = only_file(&mut whole)?;
    // The checksum is verified only at the end of the stream.
    io::copy(&mut whole, &mut io::sink())?;
    Ok(content)
}

fn read_all(stream: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::with_capacity(expected as usize);
    stream.take(MAX_BYTES + 1).read_to_end(&mut content)?;
    check_size(content.len() as u64)?;
    Ok(content)
}

fn only_file(stream: impl Read) -> io::Result<Vec<u8>> {
    let (mut names, mut content) = (Vec::new(), Vec::new());
    for entry in tar::Archive::new(stream).entries()? {
        let entry = entry?;
        let name = entry.path()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // macOS adds hidden files of its own.
        if entry.header().entry_type().is_file() && !name.starts_with('.') {
            let size = entry.size();
            check_size(size)?;
            names.push(name);
            if names.len() == 1 {
                content = read_all(entry, size)?;
            }
        }
    }
    match names.len() {
        1 => Ok(content),
        0 => Err(refusal(message!("the archive holds no file"; "pack the measurements again"))),
        _ => Err(refusal(message!(
            "the archive holds {}", listed(names);
            "unpack it and name the file to read"
        ))),
    }
}
