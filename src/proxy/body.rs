//! A request's bytes in, its JSON out, within a limit that holds before and after decoding.

use std::io::{self, Read};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http_body_util::BodyExt;
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::CONTENT_ENCODING;
use ruzstd::decoding::StreamingDecoder;

use crate::compact::MAX_REQUEST_BYTES;

pub(super) enum BodyFault {
    TooLarge,
    BrokenOff,
}

pub(super) async fn read(mut body: Incoming) -> Result<Bytes, BodyFault> {
    let declared = body.size_hint().lower();
    if declared > MAX_REQUEST_BYTES as u64 {
        return Err(BodyFault::TooLarge);
    }
    let mut bytes = Vec::with_capacity(declared as usize);
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|_| BodyFault::BrokenOff)?.into_data().unwrap_or_default();
        if bytes.len() + data.len() > MAX_REQUEST_BYTES {
            return Err(BodyFault::TooLarge);
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes.into())
}

/// `None` if the encoding is unknown or damaged, which is then for the provider to judge.
pub(super) fn decode(bytes: &Bytes, headers: &HeaderMap) -> Result<Option<Bytes>, BodyFault> {
    let encoding = headers.get(CONTENT_ENCODING).map(|it| it.as_bytes().to_ascii_lowercase());
    let mut plain = Vec::new();
    let decoded = match encoding.as_deref() {
        None | Some(b"identity") => return Ok(Some(bytes.clone())),
        Some(b"gzip" | b"x-gzip") => fill(&mut plain, MultiGzDecoder::new(&bytes[..])),
        Some(b"deflate") => fill(&mut plain, ZlibDecoder::new(&bytes[..])),
        Some(b"zstd") => fill_from_zstd(&mut plain, bytes),
        Some(_) => return Ok(None),
    };
    if plain.len() > MAX_REQUEST_BYTES {
        return Err(BodyFault::TooLarge);
    }
    Ok(decoded.ok().map(|()| plain.into()))
}

fn fill(plain: &mut Vec<u8>, decoder: impl Read) -> io::Result<()> {
    decoder.take((MAX_REQUEST_BYTES + 1 - plain.len()) as u64).read_to_end(plain).map(drop)
}

fn fill_from_zstd(plain: &mut Vec<u8>, mut frames: &[u8]) -> io::Result<()> {
    while !frames.is_empty() && plain.len() <= MAX_REQUEST_BYTES {
        fill(plain, StreamingDecoder::new(&mut frames).map_err(io::Error::other)?)?;
    }
    Ok(())
}
