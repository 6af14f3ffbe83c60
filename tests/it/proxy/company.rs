//! A company's network: its own proxy, and a root that the system does not know.
#![cfg(target_os = "linux")]

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, mpsc};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::rig::{PATIENCE, Proxy, Wire, head, reply};
use super::{MESSAGES, claude};
use crate::support::Sandbox;

/// Makes `root.pem`, and a server for `provider.invalid` whose certificate it has signed.
fn server(sandbox: &Sandbox) -> Arc<ServerConfig> {
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    for rest in [
        "-keyout root.key -out root.pem -subj /CN=root",
        "-keyout own.key -out own.pem -subj /CN=own -CA root.pem -CAkey root.key \
         -addext subjectAltName=DNS:provider.invalid -addext basicConstraints=CA:FALSE",
    ] {
        let mut openssl = Command::new("openssl");
        openssl.args([new, rest].map(str::split_whitespace).into_iter().flatten());
        assert!(openssl.current_dir(sandbox.path("")).output().unwrap().status.success());
    }
    let chain = vec![CertificateDer::from_pem_file(sandbox.path("own.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(sandbox.path("own.key")).unwrap();
    #[expect(deprecated, reason = "the command is built with ring")]
    let builder =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    builder.with_single_cert(chain, key).unwrap().into()
}

#[test]
fn its_proxy_is_used_and_its_root_is_trusted_only_once_named() {
    let (sandbox, company) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (tls, via) = (server(&sandbox), format!("http://u:p@{}", company.local_addr().unwrap()));
    let (tell, tunnels) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in company.incoming().flatten() {
            _ = tell.send(head(&mut BufReader::new(&stream)).unwrap().to_lowercase());
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let connection = ServerConnection::new(tls.clone()).unwrap();
            let mut stream = BufReader::new(StreamOwned::new(connection, stream));
            if Wire::read(&mut stream).is_some() {
                reply(stream.get_mut(), "{}");
            }
        }
    });
    for (variable, status) in [
        ("UNREAD", "502"),
        ("SSL_CERT_FILE", "200"),
        ("NODE_EXTRA_CA_CERTS", "200"),
        ("CODEX_CA_CERTIFICATE", "200"),
    ] {
        let mut command = Proxy::command(&sandbox, "https://provider.invalid");
        command.env("HTTPS_PROXY", &via).env(variable, sandbox.path("root.pem"));
        assert_eq!(Proxy::of(&mut command).post(MESSAGES, "", claude(1)).status(), status);
        let tunnel = tunnels.recv_timeout(PATIENCE).unwrap();
        assert!(tunnel.starts_with("connect provider.invalid:443 "), "{tunnel}");
        assert!(tunnel.contains("proxy-authorization: basic "), "{tunnel}");
    }
}
