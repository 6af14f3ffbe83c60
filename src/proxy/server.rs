//! Connections in, requests out.
//!
//! Each connection has a thread, a runtime and an upstream connection of its own. So a request waits
//! for its cut without delaying another's stream, and when a client leaves, its upstream connection
//! closes with it.

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;

use super::upstream::UpstreamLink;
use super::workers::STACK_BYTES;
use super::{Proxy, exchange};

/// How long the rest of a refused body is waited for.
const LINGER: Duration = Duration::from_secs(2);

pub(super) fn accept(listener: &TcpListener, proxy: &Arc<Proxy>) {
    for stream in listener.incoming() {
        let proxy = proxy.clone();
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        if stream.and_then(|stream| thread.spawn(move || serve(stream, &proxy))).is_err() {
            // The process is out of descriptors or threads until some connection ends.
            thread::sleep(Duration::from_millis(50));
        }
    }
}

fn serve(stream: TcpStream, proxy: &Arc<Proxy>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut stream = tokio::net::TcpStream::from_std(stream)?;
        let link = UpstreamLink::new(&proxy.network);
        let service = service_fn(|request| exchange::answer(proxy, &link, request));
        let served = http1::Builder::new()
            .preserve_header_case(true)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(&mut stream), service)
            .await;
        drop(link);
        served.map_err(io::Error::other)?;
        // Closing on unread bytes resets the connection, and the client would never see why.
        stream.shutdown().await?;
        let mut nowhere = tokio::io::sink();
        tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere)).await?.map(drop)
    })
}
