//! A session as its client saved it, for what is no part of the conversation: how it was run.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::memmem::Finder;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use super::Client;
use crate::error::{IoContext, Result};
use crate::store::Input;
use crate::transcript::{MAX_BYTES, Transcript};

/// The records of a session.
pub struct Saved<'a> {
    /// The client that wrote it, if it is one that can be resumed.
    pub client: Option<Client>,
    /// `None` if the session's file is gone.
    bytes: Option<Cow<'a, [u8]>>,
}

impl<'a> Saved<'a> {
    /// The session that `transcript` was read from. Behind a bundle, it is found by its id.
    pub fn of(input: Input<'a>, transcript: &Transcript) -> Result<Self> {
        let client = Client::of(transcript.format);
        let whole = |path: &Path| read(path, MAX_BYTES).map(Cow::Owned).cannot("read", path);
        let bytes = match (client, input) {
            (None, _) => Some(Cow::default()),
            (_, Input::Bytes(bytes)) => Some(bytes.into()),
            (_, Input::Path(path)) if path.is_file() => Some(whole(path)?),
            (Some(client), Input::Path(_)) => {
                let id = transcript.session.id.as_deref();
                let found = id.map(|id| client.session(id)).transpose()?.flatten();
                found.map(|found| whole(&found.path)).transpose()?
            }
        };
        Ok(Self { client, bytes })
    }

    /// A session that `client` has just written.
    pub fn at(client: Client, path: &Path) -> Self {
        Self { client: Some(client), bytes: read(path, MAX_BYTES).ok().map(Cow::Owned) }
    }

    pub fn is_gone(&self) -> bool {
        self.bytes.is_none()
    }

    /// The records that hold one of `words`, in order. Only those are parsed.
    pub fn records<const N: usize>(
        &self,
        words: [&'static str; N],
    ) -> impl DoubleEndedIterator<Item = Value> {
        let finders = words.map(Finder::new);
        let lines = self.bytes.as_deref().unwrap_or_default().split(|&byte| byte == b'\n');
        lines
            .filter(move |line| finders.iter().any(|finder| finder.find(line).is_some()))
            .filter_map(|line| serde_json::from_slice(line).ok())
    }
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
        return file.take(limit).read_to_end(&mut bytes).map(|_| bytes);
    }
    while (bytes.len() as u64) < limit && !file.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut file).map_err(io::Error::other)?;
        frame.take(limit - bytes.len() as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
