use std::process::ExitCode;

use crate::cli::output::{Output, note, table};
use crate::compact::CompactOptions;
use crate::conversation::Options;
use crate::handoff::Wishes;
use crate::model::{Images, Profile, Size};
use crate::proxy::{self, Config, Route};
use crate::settings::Settings;

/// Compact the requests of any client that takes a base URL, on a loopback port
///
/// It relays Anthropic Messages, OpenAI Responses and Chat, and Gemini with the client's own login,
/// and serves until it is interrupted. `snap stats` shows what it saved.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap proxy --port 8787
  snap proxy --port 8787 --upstream https://gateway.example/v1 --measure")]
pub struct Args {
    /// The port on 127.0.0.1; 0 for any that is free
    #[arg(long, value_name = "N")]
    port: u16,
    /// The base URL that all requests go on to [default: each route's provider]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    #[command(flatten)]
    options: ProxyOptions,
}

/// What every command that starts a proxy takes.
#[derive(clap::Args)]
pub struct ProxyOptions {
    /// Change no request, and record what would have been saved
    #[arg(long)]
    measure: bool,
    /// Draw large output as it arrives: cheaper, and less exact
    #[arg(long)]
    lean: bool,
    /// The type that frames are set in: large, medium, balanced, dense or classic [default: the model's]
    #[arg(long, value_name = "NAME", help_heading = "Rendering")]
    profile: Option<Profile>,
    /// The size of a full frame [default: the model's]
    #[arg(long, value_name = "WxH", help_heading = "Rendering")]
    frame: Option<Size>,
    /// When to draw the history
    #[arg(long, value_enum, value_name = "WHEN", default_value_t, help_heading = "Rendering")]
    images: Images,
    /// The most that the record of old turns may take [default: a quarter of the model's window]
    #[arg(long, value_name = "TOKENS", help_heading = "Rendering")]
    budget: Option<u64>,
    /// A rule to keep under the handoff's Constraints; can be repeated
    #[arg(
        long = "pin",
        value_name = "TEXT",
        help_heading = "Rendering",
        allow_hyphen_values = true
    )]
    pins: Vec<String>,
}

impl ProxyOptions {
    /// A proxy on any free port, with each route going to its provider.
    pub fn resolve(self) -> anyhow::Result<Config> {
        let render = Options {
            profile: self.profile,
            frame: self.frame,
            images: self.images,
            budget_tokens: self.budget,
            wishes: Wishes { pins: self.pins, ..Wishes::default() },
            settings: Settings::load()?,
            ..CompactOptions::default().render
        };
        let compact = CompactOptions { render, lean: self.lean, ..CompactOptions::default() };
        Ok(Config { compact, measure: self.measure, ..Config::default() })
    }
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let upstreams = args.upstream.iter().flat_map(|url| Route::ALL.map(|it| (it, url.clone())));
    let config =
        Config { port: args.port, upstreams: upstreams.collect(), ..args.options.resolve()? };
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let stopped = stop_signal()?;
        let running = proxy::start(config)?;
        let urls = Route::ALL.map(|route| [route.name(), running.base_url(route)]);
        let named = urls.iter().map(|[name, url]| (name.clone(), url.as_str().into()));
        let value = serde_json::json!({
            "run": running.name(),
            "base_urls": named.collect::<serde_json::Map<_, _>>(),
        });
        out.result(&value, || table(["route", "base URL"], urls))?;
        stopped.await;
        note(&running.finish());
        Ok(ExitCode::SUCCESS)
    })
}

/// Listens from now on, so that no signal is missed once the addresses are out.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
    Ok(std::future::poll_fn(move |context| {
        let mut polls = signals.iter_mut().map(|signal| signal.poll_recv(context));
        polls.find(std::task::Poll::is_ready).unwrap_or(std::task::Poll::Pending)
    }))
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future> {
    let mut signal = tokio::signal::windows::ctrl_c()?;
    Ok(async move { signal.recv().await })
}
