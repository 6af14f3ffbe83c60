//! A session as its client saved it, for what is no part of the conversation: how it was run.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use memchr::memmem::Finder;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use crate::encoded::base64;
use crate::error::{IoContext, Result};
use crate::files;
use crate::message::Message;
use crate::transcript::{Format, MAX_BYTES};

/// How long a client gets to write to its session's file, which it does on a timer.
const FLUSH: Duration = Duration::from_secs(3);

/// The records of a session.
pub struct SavedSession<'a> {
    pub format: Format,
    /// `None` if the session's file is gone.
    pub bytes: Option<Cow<'a, [u8]>>,
}

impl SavedSession<'_> {
    pub fn at(path: &Path, format: Format) -> Result<Self> {
        Ok(Self { format, bytes: Some(read(path, MAX_BYTES).cannot("read", path)?.into()) })
    }

    pub fn is_gone(&self) -> bool {
        self.bytes.is_none()
    }

    /// The records that hold one of `words`, in order. Only those are parsed.
    pub fn records<const N: usize>(
        &self,
        words: [&'static str; N],
    ) -> impl DoubleEndedIterator<Item = Value> {
        let (finders, bytes) = (words.map(Finder::new), self.bytes.as_deref().unwrap_or_default());
        let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
        ends.map(|end| &bytes[memchr::memrchr(b'\n', &bytes[..end]).map_or(0, |at| at + 1)..end])
            .filter(move |line| finders.iter().any(|finder| finder.find(line).is_some()))
            .filter_map(|line| serde_json::from_slice(line).ok())
    }
}

/// What `look` finds in a running session's file, once the client has had time to write it.
pub fn once_written<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + FLUSH;
    loop {
        let is_last = Instant::now() > deadline;
        match look() {
            None if !is_last => std::thread::sleep(FLUSH / 60),
            found => return found,
        }
    }
}

/// Writes a session file, which a running client then sees whole or not at all. Each `"data": null`
/// gets the next frame of `message` as it is written, so that those megabytes are not held or
/// searched for what to escape. No string can pass for such a field, since its quotes are escaped.
pub fn write_records(path: &Path, records: &[Value], message: &Message) -> Result<()> {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let mut pieces = text.split(r#""data":null"#);
    files::put_unsynced(path, |file| {
        file.write_all(pieces.next().unwrap_or_default().as_bytes())?;
        pieces.zip(message.frames()).try_for_each(|(after, png)| {
            let parts = [r#""data":""#, &base64(png), "\"", after];
            parts.iter().try_for_each(|part| file.write_all(part.as_bytes()))
        })
    })
}

/// The first record of a session's file.
pub fn header(path: &Path) -> Option<Value> {
    // It holds Codex's instructions, which are seldom longer than the first of these.
    [64 << 10, 8 << 20].into_iter().find_map(|limit| {
        serde_json::Deserializer::from_slice(&read(path, limit).ok()?).into_iter().next()?.ok()
    })
}

/// Up to `limit` bytes of a session's file. Codex compresses those that have rested.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (BufReader::new(File::open(path)?), Vec::new());
    if path.extension().is_none_or(|ending| ending != "zst") {
        bytes.reserve(file.get_ref().metadata()?.len().min(limit) as usize);
        return file.take(limit).read_to_end(&mut bytes).map(|_| bytes);
    }
    while (bytes.len() as u64) < limit && !file.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut file).map_err(io::Error::other)?;
        frame.take(limit - bytes.len() as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
