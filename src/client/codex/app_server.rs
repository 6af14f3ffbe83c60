//! Calls to `codex app-server`, one JSON line each way. The server is gone when this is dropped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::Client;
use crate::error::{Error, Result};

/// Starting a thread also starts the user's MCP servers, which can be slow.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct AppServer {
    child: Child,
    replies: Receiver<Value>,
    /// Its standard error, which is shown only if it fails.
    log: File,
    calls: u32,
}

impl AppServer {
    pub fn start(cwd: &Path) -> Result<Self> {
        let mut server = Self::spawn(cwd).map_err(|cause| {
            Error::Client(format!(
                "cannot start codex, which must be on PATH to write its session: {cause}"
            ))
        })?;
        let client = json!({"name": "snap", "version": env!("CARGO_PKG_VERSION")});
        // Changing a thread's settings counts as experimental.
        let capabilities = json!({"experimentalApi": true});
        server.call("initialize", json!({"clientInfo": client, "capabilities": capabilities}))?;
        Ok(server)
    }

    fn spawn(cwd: &Path) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let (output, writer) = io::pipe()?;
        let child = Client::Codex
            .command()
            .arg("app-server")
            .current_dir(cwd)
            .stdin(Stdio::piped())
            .stdout(writer)
            .stderr(log.try_clone()?)
            .spawn()?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(io::Result::ok);
            let messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
            // What has a method is the server's own notification or request.
            messages
                .filter(|message| message["method"].is_null())
                .try_for_each(|reply| sender.send(reply))
        });
        Ok(Self { child, replies, log, calls: 0 })
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(input) = &mut self.child.stdin {
            // A server that has gone shows below, with its own words.
            let _ = input.write_all(format!("{request}\n").as_bytes());
        }
        let why = match self.replies.recv_timeout(PATIENCE) {
            Ok(mut reply) if reply["error"].is_null() => return Ok(reply["result"].take()),
            Ok(reply) => reply["error"]["message"].as_str().unwrap_or("no reason given").to_owned(),
            Err(RecvTimeoutError::Timeout) => {
                format!("no answer in {} seconds", PATIENCE.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => {
                let log = self.log.rewind().and_then(|()| io::read_to_string(&self.log));
                format!("it ended. {}", log.unwrap_or_default().trim())
            }
        };
        Err(Error::Client(format!("codex app-server failed at {method}: {why}")))
    }
}

impl Drop for AppServer {
    /// The end of its input makes the server save the session and exit.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        if self.replies.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Disconnected) {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
