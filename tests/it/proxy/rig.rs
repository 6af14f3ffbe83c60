//! The real binary between a client and a mock provider that both speak raw HTTP on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::support::Sandbox;

/// Only so that a broken proxy fails a test instead of hanging it.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A request or a reply.
#[derive(Debug)]
pub struct Wire {
    pub head: String,
    pub body: Vec<u8>,
}

impl Wire {
    pub fn read(from: &mut impl BufRead) -> Option<Self> {
        let head = head(from)?;
        let lower = head.to_lowercase();
        let length = lower.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        from.read_exact(&mut body).ok()?;
        Some(Self { head, body })
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn status(&self) -> &str {
        &self.head[9..12]
    }

    pub fn has_frames(&self) -> bool {
        String::from_utf8_lossy(&self.body).contains("iVBOR")
    }
}

pub fn head(from: &mut impl BufRead) -> Option<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        from.read_line(&mut head).ok().filter(|&count| count > 0)?;
    }
    Some(head)
}

pub fn reply(to: &mut impl Write, body: impl ToString) {
    let body = body.to_string();
    let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    to.write_all(reply.as_bytes()).unwrap();
}

pub struct Mock {
    pub url: String,
    pub seen: Receiver<Wire>,
}

impl Mock {
    pub fn new(answer: impl Fn(&Wire, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (answer, (tell, seen)) = (Arc::new(answer), channel());
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (answer, tell) = (answer.clone(), tell.clone());
                thread::spawn(move || {
                    let mut stream = BufReader::new(stream.unwrap());
                    while let Some(request) = Wire::read(&mut stream) {
                        answer(&request, stream.get_mut());
                        _ = tell.send(request);
                    }
                });
            }
        });
        Self { url, seen }
    }

    pub fn silent() -> Self {
        Self::new(|_, stream| reply(stream, "{}"))
    }

    pub fn next(&self) -> Wire {
        self.seen.recv_timeout(PATIENCE).unwrap()
    }
}

pub struct Proxy {
    child: Child,
    pub address: String,
}

impl Proxy {
    pub fn start(sandbox: &Sandbox, mock: &Mock, options: &[&str]) -> Self {
        Self::of(Self::command(sandbox, &mock.url).args(options))
    }

    pub fn command(sandbox: &Sandbox, upstream: &str) -> Command {
        sandbox.process(&["proxy", "--json", "--port", "0", "--upstream", upstream])
    }

    pub fn of(command: &mut Command) -> Self {
        let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, mut line) = (piped.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let started: Value = serde_json::from_str(&line).unwrap();
        let address = started["base_urls"]["openai"].as_str().unwrap().split('/').nth(2).unwrap();
        Self { address: address.into(), child }
    }

    pub fn send(&self, bytes: &[u8]) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(bytes).unwrap();
        BufReader::new(stream)
    }

    /// Each of `headers` ends with a line break.
    pub fn open(&self, path: &str, headers: &str, body: &[u8]) -> BufReader<TcpStream> {
        let (host, length) = (&self.address, body.len());
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: {host}\r\ncontent-length: {length}\r\n{headers}\r\n"
        );
        self.send(&[head.as_bytes(), body].concat())
    }

    pub fn post(&self, path: &str, headers: &str, body: impl ToString) -> Wire {
        Wire::read(&mut self.open(path, headers, body.to_string().as_bytes())).unwrap()
    }

    /// Ends it as a user would, and returns all that it wrote to standard error.
    pub fn stop(mut self) -> String {
        let kill = format!("kill {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let mut said = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        assert!(self.child.wait().unwrap().success(), "{said}");
        said
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
