//! What passes through unchanged, and what is turned away.

use std::io::{BufRead, Read, Write};
use std::net::Shutdown;
use std::sync::{Mutex, mpsc};

use serde_json::json;

use super::rig::{Mock, PATIENCE, Proxy, Wire, head};
use super::{LONG, MESSAGES, claude};
use crate::support::Sandbox;

const STREAM: &[u8] = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
const EVENT: &str = "event: invented\ndata: {\"type\":\"walrus\"}\n\n";

fn chunk(text: &str) -> Vec<u8> {
    format!("{:X}\r\n{text}\r\n", text.len()).into()
}

fn expect_event(from: &mut impl BufRead) {
    let mut got = chunk(EVENT);
    from.read_exact(&mut got).unwrap();
    assert_eq!(got, chunk(EVENT));
}

#[test]
fn invented_headers_and_fields_errors_and_redirects_pass_as_they_are() {
    for status in ["429 Slow Down", "307 Temporary Redirect"] {
        let answer = format!(
            "HTTP/1.1 {status}\r\nX-Walrus: 1\r\nX-Walrus: 2\r\nlocation: /next\r\ncontent-length: 4\r\n\r\n"
        );
        let sent = format!("{answer}oops");
        let mock = Mock::new(move |_, stream| stream.write_all(sent.as_bytes()).unwrap());
        let sandbox = Sandbox::new();
        let proxy = Proxy::start(&sandbox, &mock, &[]);
        let body =
            r#"{ "safeguards": 1.50, "messages": [{"role": "user", "content": "\u0048i"}] }"#;
        let headers = "X-Tusk: a\r\nAuthorization: Bearer dummy\r\n";
        for path in [MESSAGES, "/v1/invented?a=%2F"] {
            let got = proxy.post(&format!("/anthropic{path}"), headers, body);
            assert_eq!((&got.head, &got.body[..]), (&answer, &b"oops"[..]));
            let seen = mock.next();
            assert!(seen.head.starts_with(&format!("POST {path} HTTP/1.1\r\n")), "{}", seen.head);
            assert!(headers.lines().all(|line| seen.head.contains(line)), "{}", seen.head);
            assert_eq!(seen.head.trim_end().lines().count(), 5, "{}", seen.head);
            assert_eq!(seen.body, body.as_bytes());
        }
    }
}

#[test]
fn each_chunk_arrives_before_the_next_is_sent_and_a_broken_stream_stays_broken() {
    let (go, wait) = mpsc::channel();
    let wait = Mutex::new(wait);
    let mock = Mock::new(move |_, stream| {
        stream.write_all(&[STREAM, &chunk(EVENT)].concat()).unwrap();
        wait.lock().unwrap().recv_timeout(PATIENCE).unwrap();
        stream.write_all(&chunk(EVENT)).unwrap();
        stream.shutdown(Shutdown::Both).unwrap();
    });
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let mut stream = proxy.open(MESSAGES, "", claude(1).to_string().as_bytes());
    assert_eq!(head(&mut stream).unwrap().as_bytes(), STREAM);
    expect_event(&mut stream);
    go.send(()).unwrap();
    expect_event(&mut stream);
    assert_eq!(stream.read(&mut [0; 9]).unwrap(), 0, "no closing chunk is made up");
}

#[test]
fn a_cancel_reaches_the_provider_before_or_after_its_headers() {
    for opening in [Vec::new(), [STREAM, &chunk(EVENT)].concat()] {
        let (tell, told) = mpsc::channel();
        let mock = Mock::new(move |_, stream| {
            stream.write_all(&opening).unwrap();
            tell.send(()).unwrap();
            _ = stream.read(&mut [0]);
        });
        let sandbox = Sandbox::new();
        let proxy = Proxy::start(&sandbox, &mock, &[]);
        let stream = proxy.open(MESSAGES, "", claude(1).to_string().as_bytes());
        told.recv_timeout(PATIENCE).unwrap();
        drop(stream);
        assert_eq!(mock.next().json(), claude(1), "the mock's read ends only when we hang up");
    }
}

#[test]
fn what_must_not_be_relayed_is_refused() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let own = format!("host: {}\r\n", proxy.address);
    for (headers, status) in [
        ("host: shop.invalid\r\n".to_owned(), "403"),
        ("host: 127.0.0.1.shop.invalid\r\n".to_owned(), "403"),
        (format!("{own}origin: https://shop.invalid\r\n"), "403"),
        (format!("{own}origin: null\r\n"), "403"),
        (format!("{own}connection: upgrade\r\nupgrade: websocket\r\n"), "426"),
        (format!("{own}content-length: 999999999\r\n"), "413"),
    ] {
        let request = format!("POST /v1/responses HTTP/1.1\r\n{headers}\r\n");
        assert_eq!(
            Wire::read(&mut proxy.send(request.as_bytes())).unwrap().status(),
            status,
            "{headers}"
        );
    }
    let continued = json!({"thread": {"type": "continue"}, "messages": []});
    let got = proxy.post(MESSAGES, "", continued);
    assert_eq!(got.json()["error"]["code"], "thread_unsupported_request");
    assert_eq!(got.json()["error"]["details"]["error_code"], "thread_unsupported_request");
    assert!(proxy.stop().contains("no traffic seen"));
    assert!(mock.seen.try_recv().is_err());
}

#[test]
fn compressed_bodies_are_compacted_or_keep_their_bytes() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    for (encoding, steps) in [("gzip", 1), ("zstd", 1), ("gzip", LONG), ("zstd", LONG)] {
        let (json, mut packed) = (claude(steps).to_string(), Vec::new());
        if encoding == "gzip" {
            let mut encoder =
                flate2::read::GzEncoder::new(json.as_bytes(), flate2::Compression::fast());
            encoder.read_to_end(&mut packed).unwrap();
        } else {
            let level = ruzstd::encoding::CompressionLevel::Fastest;
            packed = ruzstd::encoding::compress_to_vec(json.as_bytes(), level);
        }
        Wire::read(&mut proxy.open(
            MESSAGES,
            &format!("content-encoding: {encoding}\r\n"),
            &packed,
        ));
        let seen = mock.next();
        assert_eq!(seen.head.contains(encoding), steps == 1);
        assert!(if steps == 1 { seen.body == packed } else { seen.has_frames() });
    }
}

#[test]
fn a_provider_that_hangs_up_is_a_bad_gateway() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new(|_, it| it.shutdown(Shutdown::Both).unwrap()));
    let got = Proxy::start(&sandbox, &mock, &[]).post("/v1/messages?key=planted", "", claude(1));
    assert_eq!(got.status(), "502");
    assert!(!got.json().to_string().contains("planted"));
}

#[test]
fn other_methods_and_paths_are_relayed_and_only_a_metered_reply_is_asked_for_plain() {
    let empty = b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n";
    let (sandbox, mock) = (Sandbox::new(), Mock::new(|_, it| it.write_all(empty).unwrap()));
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    for (line, extra, is_metered) in [
        ("HEAD /api/hello", "", false),
        ("GET /v1/models?limit=9", "", false),
        ("POST /v1/messages", "x-snap-bypass: 1\r\n", false),
        ("POST /v1/messages", "", true),
    ] {
        let request =
            format!("{line} HTTP/1.1\r\nhost: localhost\r\naccept-encoding: br\r\n{extra}\r\n");
        assert_eq!(Wire::read(&mut proxy.send(request.as_bytes())).unwrap().status(), "200");
        let seen = mock.next().head;
        assert!(seen.starts_with(line) && !seen.contains("x-snap"), "{seen}");
        assert_eq!(seen.contains("accept-encoding"), !is_metered, "{seen}");
    }
}
