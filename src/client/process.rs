//! A client that speaks JSON lines on its standard streams. Nothing here waits past the deadline,
//! and the client is gone when this is dropped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::scratch::is_interrupted;
use crate::clean;
use crate::error::{Error, Result};

/// A client's last words say why it ended.
const LOG_LINES: usize = 5;
/// How soon an interruption is noticed.
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Patience {
    /// How long the client may take in all.
    pub limit: Duration,
    /// How long it gets to leave by itself once its input has ended.
    pub grace: Duration,
    /// What ends the error when the time is up.
    pub advice: &'static str,
}

pub struct Process {
    child: Child,
    input: Option<Sender<Value>>,
    output: Receiver<Value>,
    /// Its standard error, which is shown only if it ends early.
    log: File,
    started: Instant,
    patience: Patience,
}

impl Process {
    pub fn start(command: Command, patience: Patience) -> Result<Self> {
        Self::spawn(command, patience).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => failure("it is not on PATH"),
            _ => failure(format!("it did not start: {cause}")),
        })
    }

    fn spawn(mut command: Command, patience: Patience) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let ((stdin, mut to_client), (from_client, stdout)) = (io::pipe()?, io::pipe()?);
        let child = command.stdin(stdin).stdout(stdout).stderr(log.try_clone()?).spawn()?;
        let ((input, unsent), (heard, output)) = (mpsc::channel::<Value>(), mpsc::channel());
        // A client that does not read would block a write for ever, so that has a thread too.
        thread::spawn(move || {
            unsent.iter().try_for_each(|line| to_client.write_all(format!("{line}\n").as_bytes()))
        });
        thread::spawn(move || {
            let lines = BufReader::new(from_client).split(b'\n').map_while(io::Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|message| heard.send(message))
        });
        Ok(Self { child, input: Some(input), output, log, started: Instant::now(), patience })
    }

    /// A client that has gone shows in [`Self::receive`], with its own words.
    pub fn send(&self, message: Value) {
        let _ = self.input.as_ref().map(|input| input.send(message));
    }

    pub fn receive(&mut self) -> Result<Value> {
        let mut heard = Err(RecvTimeoutError::Timeout);
        while heard == Err(RecvTimeoutError::Timeout)
            && self.started.elapsed() < self.patience.limit
        {
            if is_interrupted() {
                return Err(failure("it was interrupted"));
            }
            heard = self.output.recv_timeout(GLANCE);
        }
        match heard {
            Ok(message) => Ok(message),
            Err(RecvTimeoutError::Timeout) => Err(failure(format!(
                "it did not finish in {} s{}",
                self.patience.limit.as_secs(),
                self.patience.advice
            ))),
            Err(RecvTimeoutError::Disconnected) => {
                let log = self.log.rewind().and_then(|()| io::read_to_string(&self.log));
                let log = log.unwrap_or_default();
                let lines: Vec<_> = log.trim().lines().collect();
                let last = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
                Err(failure(format!("it ended without an answer. {last}").trim_end()))
            }
        }
    }
}

impl Drop for Process {
    /// The end of its input also reaches a client behind a launcher script, which a kill would not.
    fn drop(&mut self) {
        self.input = None;
        let deadline = Instant::now() + self.patience.grace;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A client's words may repeat a key.
pub fn failure(why: impl AsRef<str>) -> Error {
    Error::Client(clean::text(why.as_ref(), &mut Default::default()).into_owned())
}
