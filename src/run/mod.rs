//! `snap run`: a command in; that command run behind a private proxy, and its exit status, out.
//!
//! Nothing outlasts the run but the proxy's store. Standard output is the child's alone.

pub mod child;
mod gemini;
mod opencode;
mod other;

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitStatus;

use clap::ValueEnum;

use crate::client::Client;
use crate::client::lasting_path;
use crate::client::launch::{
    COMPACTING_VARIABLE, Detour, Launch, Launcher, Reached, Upstream, command_for, variable,
};
use crate::error::{IoContext, Result};
use crate::model::Host;
use crate::proxy::{self, Route};
use crate::stats;
pub use child::end_like;

/// Each of the proxy's base URLs with its upstream, as JSON. A run inside this one inherits the
/// former, and must not put a second proxy before the first.
const ROUTES_VARIABLE: &str = "SNAP_ROUTES";

/// A kind of command, by what it takes to put it behind the proxy.
#[derive(Clone, Copy, ValueEnum)]
pub enum Launched {
    Claude,
    Codex,
    Pi,
    Opencode,
    Gemini,
    Other,
}

impl Launched {
    pub fn of(program: &Path) -> Self {
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        Self::from_str(&name, true).unwrap_or(Self::Other)
    }

    fn launcher(self) -> (&'static dyn Launcher, Host) {
        let of = |client: &'static Client| (&**client as _, client.host());
        match self {
            Self::Claude => of(&Client::Claude),
            Self::Codex => of(&Client::Codex),
            Self::Pi => of(&Client::Pi),
            Self::Opencode => (&opencode::OpencodeLauncher, Host::Other),
            Self::Gemini => (&gemini::GeminiLauncher, Host::Other),
            Self::Other => (&other::OtherLauncher, Host::Other),
        }
    }
}

/// Runs the command to its end. `tell` is given what the user should read.
pub fn run(
    kind: Launched,
    program: OsString,
    arguments: Vec<OsString>,
    mut config: proxy::Config,
    tell: fn(&str),
) -> Result<ExitStatus> {
    let scratch = private_folder()?;
    let mut launch = Launch {
        program,
        arguments,
        variables: Vec::new(),
        cwd: env::current_dir().cannot("find", ".")?,
        snap: (!config.measure).then(lasting_path).transpose()?,
        scratch: scratch.path().to_owned(),
    };
    let (launcher, host) = kind.launcher();
    let upstreams = match relayable(launcher.reach(&launch)?) {
        Reached::Upstreams(upstreams) => upstreams,
        Reached::Directly(why) => {
            tell(&format!("snap: running without the proxy: {why}."));
            return wait_for(&launch);
        }
    };
    let mut behind: BTreeMap<String, String> =
        variable(ROUTES_VARIABLE).and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
    let mut routes = Vec::new();
    for (number, upstream) in upstreams.into_iter().enumerate() {
        let url = behind.get(&upstream.url).unwrap_or(&upstream.url).clone();
        let route = Route::of_provider(&url).unwrap_or_else(|| {
            // A gateway to ChatGPT's backend is bound by that backend's rules.
            let is_plan =
                url.contains("/backend-api") && !config.upstreams.contains_key(&Route::ChatGpt);
            let route = if is_plan { Route::ChatGpt } else { Route::Gateway(number) };
            config.upstreams.insert(route, url.clone());
            route
        });
        routes.push((upstream, route, url));
    }
    let client = Client::all().find(|client| client.host() == host);
    // A Ctrl-C at the question or in the test would leave the folder behind.
    drop(scratch);
    crate::eval::offer_at_launch(client, &launch, &mut config.compact.render, tell);
    let scratch = private_folder()?;
    launch.scratch = scratch.path().to_owned();
    config.compact.render.settings.run_in(host, launcher.window(&launch));
    let running = proxy::start(config)?;
    let mut detours = Vec::new();
    for (upstream, route, url) in routes {
        behind.insert(running.base_url(route), url);
        detours.push(Detour { upstream, local: running.base_url(route) });
    }
    launcher.point(&mut launch, &detours)?;
    launch.set(ROUTES_VARIABLE, serde_json::json!(behind).to_string());
    launch.set(stats::RUN_VARIABLE, running.name());
    if launch.snap.is_some() {
        launch.set(COMPACTING_VARIABLE, "1");
    }
    exempt_loopback(&mut launch);
    let status = wait_for(&launch)?;
    tell(&running.finish());
    Ok(status)
}

/// An address that the proxy cannot take stays the client's own affair.
fn relayable(reached: Reached) -> Reached {
    let Reached::Upstreams(mut upstreams) = reached else { return reached };
    let fault = |upstream: &Upstream| proxy::check_upstream(&upstream.url, 0).err();
    let why = upstreams.iter().find_map(fault);
    upstreams.retain(|upstream| fault(upstream).is_none());
    match why.filter(|_| upstreams.is_empty()) {
        Some(why) => Reached::Directly(why.to_string()),
        None => Reached::Upstreams(upstreams),
    }
}

fn wait_for(launch: &Launch) -> Result<ExitStatus> {
    let mut command = command_for(&launch.program);
    command.args(&launch.arguments).envs(launch.variables.clone());
    crate::client::scratch::yield_signals();
    child::wait_for(&mut command).cannot("start", &launch.program)
}

/// What is put there for the child can hold its key.
fn private_folder() -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("snap-run-").tempdir().cannot("create a folder in", env::temp_dir())
}

/// A company's proxy cannot reach ours. Programs differ in which spelling they read first.
fn exempt_loopback(launch: &mut Launch) {
    let either = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
    if ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].into_iter().all(|name| either(name).is_none()) {
        return;
    }
    for name in ["NO_PROXY", "no_proxy"] {
        match variable(name).or_else(|| either("NO_PROXY")) {
            Some(hosts) if hosts == "*" => {}
            Some(hosts) => launch.set(name, hosts + ",127.0.0.1"),
            None => launch.set(name, "127.0.0.1"),
        }
    }
}
