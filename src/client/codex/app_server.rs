//! Calls to `codex app-server`.

use serde_json::{Value, json};

use crate::client::interface::content_blocks;
use crate::client::process::{Process, failure};
use crate::encoded::data_url;
use crate::error::Result;
use crate::message::Message;

pub struct AppServer(pub Process);

impl AppServer {
    pub fn new(process: Process) -> Result<Self> {
        let mut server = Self(process);
        let client = json!({"name": "snap", "version": env!("CARGO_PKG_VERSION")});
        // Changing a thread's settings counts as experimental, and so do tools of our own.
        let capabilities = json!({"experimentalApi": true});
        server.call("initialize", json!({"clientInfo": client, "capabilities": capabilities}))?;
        Ok(server)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.0.send(json!({"id": method, "method": method, "params": params}));
        loop {
            let mut heard = self
                .receive()
                .map_err(|why| failure(format!("codex app-server failed at {method}: {why}")))?;
            // What has a method is the server's own notification or request.
            if heard["method"].is_null() {
                return Ok(heard.get_mut("result").map(Value::take).unwrap_or_default());
            }
        }
    }

    pub fn receive(&mut self) -> Result<Value> {
        let heard = self.0.receive()?;
        match &heard["error"] {
            Value::Null => Ok(heard),
            error => Err(failure(error["message"].as_str().unwrap_or("no reason given"))),
        }
    }

    /// Adds `message` to a thread's history.
    pub fn inject(&mut self, thread: &Value, message: &Message) -> Result<()> {
        let content = content_blocks(
            message,
            |text| json!({"type": "input_text", "text": text}),
            // At any other detail the client resamples a frame that is over 1568 px.
            |png| json!({"type": "input_image", "image_url": data_url(png), "detail": "original"}),
        );
        let message = json!({"type": "message", "role": "user", "content": content});
        self.call("thread/inject_items", json!({"threadId": thread, "items": [message]})).map(drop)
    }
}
