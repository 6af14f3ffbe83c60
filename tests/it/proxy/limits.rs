//! How large a request may be, as it comes and as it goes.

use std::io::Read;

use serde_json::json;
use snapctx::compact::MAX_REQUEST_BYTES;

use super::rig::{Mock, Proxy, Wire};
use super::{MESSAGES, claude};
use crate::support::Sandbox;

#[test]
fn the_limit_holds_after_decoding() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let mebibyte = vec![b' '; 1 << 20];
    let mut gzip = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(&mebibyte[..], flate2::Compression::fast());
    encoder.read_to_end(&mut gzip).unwrap();
    let level = ruzstd::encoding::CompressionLevel::Fastest;
    let zstd = ruzstd::encoding::compress_to_vec(&mebibyte[..], level);
    // Both formats let pieces follow each other.
    for (encoding, piece) in [("gzip", gzip), ("zstd", zstd)] {
        let post = |mebibytes| {
            let header = format!("content-encoding: {encoding}\r\n");
            Wire::read(&mut proxy.open(MESSAGES, &header, &piece.repeat(mebibytes))).unwrap()
        };
        let refused = post((MAX_REQUEST_BYTES >> 20) + 1);
        assert_eq!(refused.status(), "413", "{encoding}");
        assert!(refused.json().to_string().contains("snap resume"));
        assert_eq!(post(2).status(), "200");
        assert!(mock.next().body == piece.repeat(2), "the refused body reached the provider");
    }
}

#[test]
fn screenshots_that_pile_up_are_cut_away_before_a_provider_would_fail() {
    for (steps, bytes) in [(14, 2 << 20), (150, 100)] {
        let (sandbox, mock) = (Sandbox::new(), Mock::silent());
        let mut body = claude(steps + 1);
        let data = format!("iVBORw0KGgoA{}", "A".repeat(bytes));
        let source = json!({"type": "base64", "media_type": "image/png", "data": data});
        for message in body["messages"].as_array_mut().unwrap() {
            if message["content"][0]["type"] == "tool_result" {
                message["content"][0]["content"] = json!([{"type": "image", "source": source}]);
            }
        }
        let is_within = |body: &str| body.len() < 18 << 20 && body.matches("\"iVBOR").count() < 100;
        let body = body.to_string();
        Proxy::start(&sandbox, &mock, &[]).post(MESSAGES, "", &body);
        assert!(!is_within(&body) && is_within(str::from_utf8(&mock.next().body).unwrap()));
    }
}
