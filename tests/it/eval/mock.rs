//! A provider on loopback that gives prepared responses and keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use serde_json::{Value, json};

pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

/// A status with any header lines after it, and a body.
pub type Response = (String, Value);

pub struct Mock {
    pub url: String,
    requests: Receiver<Request>,
}

impl Mock {
    pub fn giving(responses: Vec<Response>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (seen, requests) = channel();
        thread::spawn(move || {
            for ((status, body), stream) in responses.into_iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                seen.send(read_request(BufReader::new(&stream))).unwrap();
                write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}").unwrap();
            }
        });
        Self { url, requests }
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

fn read_request(mut stream: impl BufRead) -> Request {
    let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let body = serde_json::from_reader(Read::take(stream, length.parse().unwrap())).unwrap();
    Request { head, body }
}

pub fn error(status: &str, message: &str) -> Response {
    (status.to_owned(), json!({"error": {"message": message}}))
}

/// A reply that is billed 9,000 tokens in and 700 out, cache and reasoning included.
pub fn reply(api: &str, text: &str) -> Response {
    let body = match api {
        "anthropic" => json!({
            "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 1000, "cache_read_input_tokens": 8000, "output_tokens": 700},
        }),
        "chat" => json!({
            "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 9000, "completion_tokens": 700},
        }),
        "responses" => json!({
            "status": "completed",
            "output": [
                {"type": "reasoning", "summary": []},
                {"type": "message", "content": [{"type": "output_text", "text": text}]},
            ],
            "usage": {"input_tokens": 9000, "output_tokens": 700},
        }),
        _ => json!({
            "candidates": [{
                "content": {"parts": [{"text": text}, {"text": r#"{"1": "hm"}"#, "thought": true}]},
                "finishReason": "STOP",
            }],
            "usageMetadata":
                {"promptTokenCount": 9000, "candidatesTokenCount": 200, "thoughtsTokenCount": 500},
        }),
    };
    ("200 OK".to_owned(), body)
}

/// A refusal, billed like a [`reply`].
pub fn refusal(api: &str) -> Response {
    let (status, mut body) = reply(api, "");
    match api {
        "anthropic" => body["stop_reason"] = json!("refusal"),
        "chat" => body["choices"][0]["message"]["refusal"] = json!("No."),
        "responses" => {
            body["output"][1]["content"][0] = json!({"type": "refusal", "refusal": "No."})
        }
        _ => body["candidates"][0] = json!({"finishReason": "SAFETY"}),
    }
    (status, body)
}
