//! A loopback server between a client and its provider. Requests go on with their old turns as
//! frames, and replies come back untouched.
//!
//! It moves bytes, and asks [`Compactor`](crate::compact::Compactor) about requests. It prints
//! nothing, since a client's interface may own the terminal, and no header or address reaches a file.

mod body;
mod conversations;
mod exchange;
mod ledger;
mod meter;
mod route;
mod server;
mod store;
mod upstream;
mod workers;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use crate::compact::CompactOptions;
use crate::error::{Error, Result};
use conversations::Conversations;
use ledger::Accounts;
use route::Routes;
pub use route::{Route, check_upstream};
use store::CutStore;
use upstream::Network;
use workers::Workers;

/// What a proxy is to do.
#[derive(Default)]
pub struct Config {
    /// Its `api` and `lookup` are set for each conversation.
    pub compact: CompactOptions,
    /// Change no request, and record what would have been saved.
    pub measure: bool,
    /// The base URL that a client would use without the proxy, where that is not the provider's.
    pub upstreams: BTreeMap<Route, String>,
    /// 0 for any free port.
    pub port: u16,
}

/// A proxy that serves, in threads of its own, until the process ends.
pub struct Running {
    address: SocketAddr,
    proxy: Arc<Proxy>,
}

/// What all connections share.
struct Proxy {
    routes: Routes,
    network: Network,
    conversations: Arc<Conversations>,
    ledger: Accounts,
    workers: Workers,
    measure: bool,
}

pub fn start(config: Config) -> Result<Running> {
    let Config { compact, measure, upstreams, port } = config;
    let failure = |cause| Error::Client(format!("cannot listen on 127.0.0.1:{port}: {cause}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failure)?;
    let address = listener.local_addr().map_err(failure)?;
    let routes = Routes::new(&upstreams, address.port())?;
    let settings = compact.render.settings.clone();
    // No record is sent while measuring, so the installed copy stays as it is.
    let program = (!measure).then(crate::client::lasting_path).and_then(Result::ok);
    let program = PathBuf::from(program.unwrap_or_else(|| "snap".into()));
    let conversations = Arc::new(Conversations::new(compact, program, CutStore::new()?, measure));
    let ledger = Accounts::open(settings, conversations.clone())?;
    let (network, workers) = (Network::default(), Workers::new().map_err(failure)?);
    let proxy = Arc::new(Proxy { routes, network, conversations, ledger, workers, measure });
    let serving = proxy.clone();
    std::thread::spawn(move || server::accept(&listener, &serving));
    Ok(Running { address, proxy })
}

impl Running {
    /// What to give a client in place of the route's upstream.
    pub fn base_url(&self, route: Route) -> String {
        format!("http://{}/{}", self.address, route.name())
    }

    /// The name of this run in `snap stats`. In [`RUN_VARIABLE`](crate::stats::RUN_VARIABLE) it
    /// tells a client's status line which run to show.
    pub fn name(&self) -> &str {
        self.proxy.ledger.name()
    }

    /// Waits until all that has been answered is recorded, and sums it up in one line.
    pub fn finish(self) -> String {
        self.proxy.ledger.closing_line()
    }
}
