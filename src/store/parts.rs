//! What makes a folder a bundle, and how each of its files is read and found sound. The caller
//! holds the lock.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::plain::{self, damaged};
use super::{names, source};
use crate::bundle::{Frame, Manifest, VERSION};
use crate::error::{Error, Result};
use crate::stored::{later_version, without_bom};
use crate::transcript::Attachment;
use crate::turn::{Turn, TurnRange};

/// Whether `path` is a bundle, be it whole, damaged or left in the middle of a commit.
///
/// No one name will do, since any file may be lost and other programs have a `manifest.json` too.
pub fn is_bundle(path: &Path) -> bool {
    use names::*;
    let has = |name: &str| path.join(name).exists();
    let usual = [MANIFEST, SOURCE, STATE, WORDING, HANDOFF, LOCK, &Frame::file_name(0)];
    path.is_dir()
        && (usual.into_iter().filter(|name| has(name)).nth(3).is_some()
            || (has(LOCK) && has(READY))
            || plain::json::<Manifest>(&path.join(MANIFEST)).is_ok())
}

/// The manifest, or what is wrong with it. The outer error is for a version that is too new.
pub(super) fn manifest(bundle: &Path) -> Result<Result<Manifest>> {
    let path = bundle.join(names::MANIFEST);
    let text = plain::text(&path);
    if let Some(version) = text.as_ref().ok().and_then(|text| later_version(text, VERSION)) {
        return Err(Error::Bundle(format!(
            "{} is a version {version} bundle, and this snap reads up to version {VERSION}; upgrade snap",
            bundle.display()
        )));
    }
    Ok(text.and_then(|text| {
        let manifest: Manifest = serde_json::from_str(&text).map_err(|why| damaged(&path, why))?;
        let mut files = manifest.frames.iter().map(|frame| &frame.file).enumerate();
        match files.find(|(index, file)| **file != Frame::file_name(*index)) {
            Some((_, it)) => Err(damaged(&path, format!("{it:?} is not a frame of this bundle"))),
            None => Ok(manifest),
        }
    }))
}

/// Some turns of the source or of a subagent's file, which has `count` of them if that is known.
pub(super) fn turns(path: &Path, range: TurnRange, count: Option<usize>) -> Result<Vec<Turn>> {
    let open = || plain::opened(path).map(|file| BufReader::with_capacity(1 << 17, file));
    let count = match count {
        Some(count) => count,
        None => open()?.split(b'\n').map_while(io::Result::ok).count().max(1),
    };
    source::read(open()?, range.indices(count)?).map_err(|why| damaged(path, why))
}

/// `HANDOFF.md`, or `None` if it was deleted. One that has lost all its text is empty.
pub(super) fn markdown(bundle: &Path) -> Result<Option<String>> {
    let path = bundle.join(names::HANDOFF);
    let Some(bytes) = plain::read(&path)? else { return Ok(None) };
    match str::from_utf8(&bytes).map(without_bom) {
        Ok(text) if text.chars().all(|c| c == '\0' || c.is_whitespace()) => Ok(Some(String::new())),
        Ok(text) if !text.contains('\0') => Ok(Some(text.replace("\r\n", "\n"))),
        // It may hold a person's edits, so it is not replaced unasked.
        _ => Err(Error::Bundle(format!(
            "{} is not UTF-8 text; save it as UTF-8, or empty it and render again",
            path.display()
        ))),
    }
}

/// A frame's PNG, if it has the size that it was written with and its checksums hold.
pub(super) fn frame(bundle: &Path, frame: &Frame) -> Result<Vec<u8>> {
    let path = bundle.join(&frame.file);
    let png = plain::needed(&path)?;
    let is_sound = png.len() as u64 == frame.bytes && checksums_hold(&png).is_some();
    if is_sound { Ok(png) } else { Err(damaged(&path, "it has changed since it was drawn")) }
}

/// A decoder would check these too, but only while it takes as long as drawing the frame again.
fn checksums_hold(png: &[u8]) -> Option<()> {
    let mut chunks = png.strip_prefix(b"\x89PNG\r\n\x1a\n")?;
    loop {
        let (length, rest) = chunks.split_first_chunk()?;
        let (chunk, rest) =
            rest.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
        let (sum, rest) = rest.split_first_chunk()?;
        (libdeflater::crc32(chunk) == u32::from_be_bytes(*sum)).then_some(())?;
        if chunk == b"IEND" {
            return Some(());
        }
        chunks = rest;
    }
}

pub(super) fn attachments(bundle: &Path) -> Result<Vec<Attachment>> {
    let folder = bundle.join(names::ATTACHMENTS);
    let files = if plain::is_real_folder(&folder) { plain::entries(&folder)? } else { Vec::new() };
    let read = |file| Ok(Attachment { bytes: plain::needed(&folder.join(&file))?, file });
    files.into_iter().map(read).collect()
}
