//! The way out: HTTP/1.1, TLS with the system's roots, and the user's own HTTP proxy.
//!
//! No redirect is followed and nothing times out once connected: headers have taken minutes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http_body_util::{Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

use super::route::is_loopback;

const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// A link that has died, as when a laptop changes networks, is noticed after four of these.
const PROBE_EVERY: Duration = Duration::from_secs(15);
/// Clients trust these besides the system's roots: Node's variable, and Codex's.
const EXTRA_ROOTS: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"];

pub(super) type Outgoing = Either<Full<Bytes>, Incoming>;

/// What all links share. The roots are read when TLS is first needed.
#[derive(Default)]
pub(super) struct Network(OnceLock<ClientConfig>);

impl Network {
    fn secure<C>(&self, connector: C, is_needed: bool) -> HttpsConnector<C> {
        let tls = match is_needed {
            true => self.0.get_or_init(|| trusting(roots())).clone(),
            false => trusting(RootCertStore::empty()),
        };
        let builder = HttpsConnectorBuilder::new().with_tls_config(tls);
        builder.https_or_http().enable_http1().wrap_connector(connector)
    }
}

fn roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    for file in EXTRA_ROOTS.into_iter().filter_map(std::env::var_os) {
        let certificates = CertificateDer::pem_file_iter(file).into_iter().flatten();
        roots.add_parsable_certificates(certificates.flatten());
    }
    roots
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
fn trusting(roots: RootCertStore) -> ClientConfig {
    ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

/// The upstream connections of one client connection, by origin.
pub(super) struct UpstreamLink<'a> {
    network: &'a Network,
    senders: RefCell<HashMap<String, Sender>>,
}

type Sender = Box<dyn Fn(Request<Outgoing>) -> ResponseFuture>;

impl<'a> UpstreamLink<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self { network, senders: RefCell::default() }
    }

    pub fn send(&self, request: Request<Outgoing>) -> ResponseFuture {
        let uri = request.uri();
        let origin = format!("{:?}{:?}", uri.scheme(), uri.authority());
        let mut senders = self.senders.borrow_mut();
        senders.entry(origin).or_insert_with(|| self.sender(uri))(request)
    }

    fn sender(&self, uri: &Uri) -> Sender {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_LIMIT));
        tcp.set_keepalive(Some(PROBE_EVERY));
        tcp.set_keepalive_interval(Some(PROBE_EVERY));
        tcp.set_keepalive_retries(Some(3));
        let mut builder = Client::builder(TokioExecutor::new());
        builder.http1_preserve_header_case(true).pool_timer(TokioTimer::new());
        let secure = |uri: &Uri| uri.scheme_str() == Some("https");
        let is_local = uri.host().is_some_and(is_loopback);
        match Matcher::from_env().intercept(uri).filter(|_| !is_local) {
            None => {
                let client: Client<_, Outgoing> =
                    builder.build(self.network.secure(tcp, secure(uri)));
                Box::new(move |request| client.request(request))
            }
            Some(via) => {
                let to_proxy = self.network.secure(tcp, secure(via.uri()));
                let mut tunnel = Tunnel::new(via.uri().clone(), to_proxy);
                if let Some(login) = via.basic_auth() {
                    tunnel = tunnel.with_auth(login.clone());
                }
                let client: Client<_, Outgoing> =
                    builder.build(self.network.secure(tunnel, secure(uri)));
                Box::new(move |request| client.request(request))
            }
        }
    }
}
