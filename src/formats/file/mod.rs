//! Transcripts on disk. This is the only part of the readers that touches files.

mod lineage;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;

use crate::error::{Error, IoContext, Result};
use crate::formats::bytes::parse;
use crate::formats::read;
use crate::transcript::{Format, MAX_BYTES, Session, Transcript, too_large};
use crate::turn::Role;

/// How much of each end of a file [`peek`] reads.
const PEEK_BYTES: u64 = 128 << 10;
/// How a file that Codex has compressed starts.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Reads a transcript file, as [`read`] does, also if it is compressed with Zstandard. A Codex
/// rollout gets the history that it inherits from others.
pub fn read_file(path: &Path, format: Option<Format>) -> Result<Transcript> {
    let (bytes, losses) = lineage::with_bases(path, load(path)?)?;
    let mut transcript = read(&bytes, format).map_err(|error| in_file(path, error))?;
    transcript.losses.merge(&losses);
    Ok(transcript)
}

/// What a file says about its session, from its two ends alone where the format allows it.
///
/// A session with no title gets the first line that the user typed. Nothing is redacted yet.
pub fn peek(path: &Path) -> Result<Session> {
    let whole = || lineage::with_bases(path, load(path)?).map(|(bytes, _)| bytes);
    let on_disk = File::open(path).ok().and_then(ends);
    let (ends, loaded) = match on_disk.filter(|ends| !lineage::has_base(ends)) {
        Some(ends) => (Some(ends), None),
        None => whole().map(|bytes| (ends(Cursor::new(&bytes)), Some(bytes)))?,
    };
    let ends = ends.and_then(|bytes| parse(&bytes, None).ok());
    let is_enough = |ends: &Transcript| ends.format != Format::Text && ends.session.id.is_some();
    let Transcript { mut session, turns, .. } = match ends.filter(is_enough) {
        Some(ends) => ends,
        None => {
            parse(&loaded.map_or_else(whole, Ok)?, None).map_err(|error| in_file(path, error))?
        }
    };
    let first = |role| turns.iter().find(|turn| turn.role == role);
    let prompt = first(Role::User).or_else(|| first(Role::Command));
    let line = prompt.and_then(|turn| turn.text.trim_start().lines().next());
    session.title = session.title.or(line.map(str::to_owned));
    Ok(session)
}

fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Avoidable(it) => {
            Error::Avoidable(it.remedy.to(format!("{}: {}", path.display(), it.cause)))
        }
        other => Error::Input(format!("{}: {other}", path.display())),
    }
}

fn load(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).cannot("read", path)?;
    let size = file.metadata().cannot("read", path)?.len();
    if size > MAX_BYTES {
        return Err(in_file(path, too_large()));
    }
    // A pipe or a device has no size to go by.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).cannot("read", path)?;
    match bytes.starts_with(&ZSTD_MAGIC) {
        true => decompress(&bytes, MAX_BYTES).cannot("decompress", path),
        false => Ok(bytes),
    }
}

/// Stops one byte past `limit`, so that a small file cannot fill the memory.
fn decompress(mut frames: &[u8], limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !frames.is_empty() && bytes.len() as u64 <= limit {
        let frame = StreamingDecoder::new(&mut frames).map_err(io::Error::other)?;
        frame.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The whole lines at both ends of a file that is much longer than those, and is not compressed.
fn ends(mut file: impl Read + Seek) -> Option<Vec<u8>> {
    let size = file.seek(SeekFrom::End(0)).ok().filter(|&size| size > 2 * PEEK_BYTES)?;
    file.rewind().ok()?;
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    file.by_ref().take(PEEK_BYTES).read_to_end(&mut head).ok()?;
    file.seek(SeekFrom::Start(size - PEEK_BYTES)).ok()?;
    file.take(PEEK_BYTES).read_to_end(&mut tail).ok()?;
    head.truncate(memchr::memrchr(b'\n', &head).filter(|_| !head.starts_with(&ZSTD_MAGIC))?);
    head.extend(&tail[memchr::memchr(b'\n', &tail).unwrap_or(tail.len())..]);
    Some(head)
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    #[test]
    fn decompression_stops_just_past_its_limit() {
        let frames = compress_to_vec(&[b'a'; 5000][..], CompressionLevel::Fastest).repeat(3);
        assert_eq!(super::decompress(&frames, 15_000).unwrap().len(), 15_000);
        assert_eq!(super::decompress(&frames, 7000).unwrap().len(), 7001);
    }
}
