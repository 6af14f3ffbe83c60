//! A client and a server of bare HTTP, so that little but the proxy is timed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;

use anyhow::{Result, ensure};

pub const REPLY: &[u8] = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}";

/// Gives each request's body to `answer`, which writes the reply.
pub fn serve(
    answer: impl Fn(Vec<u8>, &mut TcpStream) -> io::Result<()> + Clone + Send + 'static,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for stream in listener.incoming() {
            let answer = answer.clone();
            thread::spawn(move || -> Result<()> {
                let mut link = Link::over(stream?)?;
                loop {
                    answer(link.read()?, link.0.get_mut())?;
                }
            });
        }
    });
    Ok(address)
}

pub struct Link(BufReader<TcpStream>);

impl Link {
    pub fn to(address: SocketAddr) -> io::Result<Self> {
        Self::over(TcpStream::connect(address)?)
    }

    fn over(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Sends a request, and gives its reply to read.
    pub fn post(&mut self, body: &[u8]) -> io::Result<&mut impl BufRead> {
        let length = body.len();
        let head = format!(
            "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n"
        );
        [head.as_bytes(), body].iter().try_for_each(|it| self.0.get_mut().write_all(it))?;
        Ok(&mut self.0)
    }

    pub fn exchange(&mut self, body: &[u8]) -> Result<()> {
        self.post(body)?;
        let reply = self.read()?;
        ensure!(reply == b"{}", "not the mock's reply: {}", String::from_utf8_lossy(&reply));
        Ok(())
    }

    /// The body of the next request or reply.
    fn read(&mut self) -> Result<Vec<u8>> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut head)? > 0, "the connection was closed");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap_or("0").parse()?];
        self.0.read_exact(&mut body)?;
        Ok(body)
    }
}
