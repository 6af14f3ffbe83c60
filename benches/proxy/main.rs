//! What `snap proxy` costs in time and memory, between real sessions and a mock on loopback.
//!
//! `cargo bench --bench proxy -- MODEL TRANSCRIPT...`. Linux only, since memory is read from `/proc`.

#[path = "../replay/session.rs"]
mod session;
mod wire;

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use session::{RULE, Request};
use snapctx::Input;
use wire::{Link, REPLY, serve};

const CONVERSATIONS: usize = 16;
const CHUNKS: usize = 1_000;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let Some((model, files)) = args.split_first() else {
        println!("proxy: skipped, no model and transcripts were named");
        return Ok(());
    };
    println!("| Session | Requests | Median ms | 99% ms | MiB for one | MiB for {CONVERSATIONS} |");
    println!("|---|---|---|---|---|---|");
    for file in files.iter().map(std::path::Path::new) {
        let requests = session::requests(snapctx::load(Input::Path(file), None)?.turns(), model);
        ensure!(!requests.is_empty(), "{} holds no request", file.display());
        let ([median, high], one) = delay(&requests)?;
        let (name, many) = (file.file_stem().unwrap_or_default().display(), memory(&requests)?);
        println!("| {name} | {} | {median:.1} | {high:.0} | {one} | {many} |", requests.len());
    }
    let [median, high] = chunks()?;
    println!("\nA streamed chunk: {median:.2} ms at the median, {high:.2} ms at 99%");
    Ok(())
}

/// How much later a request has reached the mock than the same upload sent straight, and the peak MiB.
fn delay(requests: &[Request]) -> Result<([f64; 2], u64)> {
    let (tell, told) = mpsc::channel();
    let mock = serve(move |body, stream| {
        _ = tell.send((Instant::now(), body));
        stream.write_all(REPLY)
    })?;
    let proxy = Proxy::start(mock)?;
    let mut links = [Link::to(proxy.address)?, Link::to(mock)?];
    let mut times = [Vec::new(), Vec::new()];
    for request in requests {
        let mut body = request.body.clone().into_bytes();
        for (link, times) in links.iter_mut().zip(&mut times) {
            let began = Instant::now();
            link.exchange(&body)?;
            let arrived;
            (arrived, body) = told.recv()?;
            times.push(arrived - began);
        }
    }
    Ok((added_ms(times), proxy.peak_mib()?))
}

/// The peak MiB in the worst case: the mock answers only once every conversation has asked, so all of
/// them cut at the same moment.
fn memory(requests: &[Request]) -> Result<u64> {
    let all = Arc::new(Barrier::new(CONVERSATIONS));
    let proxy = Proxy::start(serve(move |body, stream| {
        drop(body);
        all.wait();
        stream.write_all(REPLY)
    })?)?;
    let converse = |number: usize| -> Result<()> {
        let (mut link, rule) = (Link::to(proxy.address)?, format!("{RULE} {number}"));
        requests
            .iter()
            .try_for_each(|it| link.exchange(it.body.replacen(RULE, &rule, 1).as_bytes()))
    };
    thread::scope(|scope| {
        let clients: Vec<_> =
            (0..CONVERSATIONS).map(|it| scope.spawn(move || converse(it))).collect();
        clients.into_iter().try_for_each(|it| it.join().expect("a client panicked"))
    })?;
    proxy.peak_mib()
}

/// How much later an event of a reply reaches the client than without the proxy.
fn chunks() -> Result<[f64; 2]> {
    const EVENT: &str =
        "data: {\"type\":\"content_block_delta\",\"delta\":{\"text\":\"word\"}}\n\n";
    let (tell, told) = mpsc::channel();
    let mock = serve(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let chunk = format!("{:x}\r\n{EVENT}\r\n", EVENT.len());
        for _ in 0..CHUNKS {
            thread::sleep(Duration::from_millis(2));
            _ = tell.send(Instant::now());
            stream.write_all(chunk.as_bytes())?;
        }
        stream.write_all(b"0\r\n\r\n")
    })?;
    let proxy = Proxy::start(mock)?;
    let time = |address| -> Result<Vec<Duration>> {
        let mut link = Link::to(address)?;
        let lines = link.post(br#"{"messages":[]}"#)?.lines().map_while(Result::ok);
        let events = lines.filter(|line| line.starts_with("data:")).take(CHUNKS);
        events.map(|_| Ok(told.recv()?.elapsed())).collect()
    };
    Ok(added_ms([time(proxy.address)?, time(mock)?]))
}

/// The first series less the second, at the median and at the 99th percentile.
fn added_ms(mut times: [Vec<Duration>; 2]) -> [f64; 2] {
    times.iter_mut().for_each(|it| it.sort());
    let ms =
        |times: &[Duration], percent: usize| times[times.len() * percent / 100].as_secs_f64() * 1e3;
    [50, 99].map(|percent| ms(&times[0], percent) - ms(&times[1], percent))
}

/// The command, with a home of its own.
struct Proxy {
    child: Child,
    address: SocketAddr,
    _home: tempfile::TempDir,
}

impl Proxy {
    fn start(upstream: SocketAddr) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_snap"));
        command.args(["proxy", "--json", "--port=0", &format!("--upstream=http://{upstream}")]);
        let mut child =
            command.env_clear().env("HOME", home.path()).stdout(Stdio::piped()).spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        let started: serde_json::Value = serde_json::from_str(&line)?;
        let address =
            started["base_urls"]["anthropic"].as_str().and_then(|it| it.split('/').nth(2));
        Ok(Self { child, address: address.context("no address")?.parse()?, _home: home })
    }

    fn peak_mib(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
        Ok(peak.context("no peak in the process's status")?.parse::<u64>()? / 1024)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
