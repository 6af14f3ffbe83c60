//! Frames in base64, which is how every API, client and page takes them.

use base64::{Engine, engine};

/// With vector instructions where the library has them.
pub(crate) fn base64(png: &[u8]) -> String {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    let engine = engine::Simd::standard(engine::general_purpose::PAD);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let engine = engine::general_purpose::STANDARD;
    engine.encode(png)
}

pub(crate) fn data_url(png: &[u8]) -> String {
    ["data:image/png;base64,", &base64(png)].concat()
}
