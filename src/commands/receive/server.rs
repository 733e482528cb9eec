//! One loopback port that takes the extension's posts, and nothing from a web page.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::exec::Cancel;
use crate::model::units::{MIB, show_size};

/// The extension posts to all of these. Those of the most used editors come last.
const USUAL_PORTS: [u16; 7] = [10043, 10042, 6174, 4244, 1327, 10045, 27121];
const LARGEST_BODY: u64 = 16 * MIB;
const LARGEST_HEAD: usize = 16 * 1024;
/// Requests are taken one at a time, so none may hold up the others for long.
const LONGEST_REQUEST: Duration = Duration::from_secs(5);

pub(crate) struct Server(TcpListener);

impl Server {
    /// Without `port`, it takes the first of the extension's that is free.
    pub(crate) fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}"))?,
            None => USUAL_PORTS.into_iter().find_map(|port| bind(port).ok()).context(
                "all the extension's ports are in use; add one in its options, and give it with --port",
            )?,
        };
        Ok(Self(listener))
    }

    pub(crate) fn port(&self) -> io::Result<u16> {
        Ok(self.0.local_addr()?.port())
    }

    /// Gives `take` each body, and `on_refusal` each failure, until it is cancelled.
    pub(crate) fn serve(
        &self,
        cancel: &Cancel,
        take: impl Fn(&[u8]) -> Result<()>,
        on_refusal: impl Fn(&anyhow::Error),
    ) -> Result<()> {
        while !cancel.is_set() {
            if !crate::files::platform::has_connection(&self.0, Cancel::PERIOD) {
                continue;
            }
            let Ok((mut stream, _)) = self.0.accept() else { continue };
            let status = match read_body(&stream).and_then(|body| take(&body)) {
                Ok(()) => "200 OK",
                Err(error) => {
                    on_refusal(&error);
                    "400 Bad Request"
                }
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
        }
        Ok(())
    }
}

fn read_body(mut stream: &TcpStream) -> Result<Vec<u8>> {
    let deadline = Instant::now() + LONGEST_REQUEST;
    let (mut bytes, mut chunk) = (Vec::new(), [0; 16 * 1024]);
    let mut read_more = |bytes: &mut Vec<u8>| {
        let timed =
            stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())));
        let read = timed.and_then(|()| stream.read(&mut chunk)).ok().filter(|&read| read > 0);
        bytes.extend_from_slice(&chunk[..read.context("it did not arrive whole")?]);
        anyhow::Ok(())
    };
    let (start, length) = loop {
        read_more(&mut bytes)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes).map_err(|error| anyhow!("it is not HTTP: {error}"))? {
            httparse::Status::Complete(start) => break (start, body_length(&request)?),
            httparse::Status::Partial => {
                ensure!(bytes.len() < LARGEST_HEAD, "its headers are too long")
            }
        }
    };
    while bytes.len() < start + length {
        read_more(&mut bytes)?;
    }
    Ok(bytes[start..start + length].to_vec())
}

/// Fails unless the request is one that the extension would send.
fn body_length(request: &httparse::Request<'_, '_>) -> Result<usize> {
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).trim().to_ascii_lowercase())
    };
    // A browser names the page that posts. A page whose own name leads here shows in the host.
    let is_extension = |origin: String| {
        origin.split("://").next().is_some_and(|scheme| scheme.ends_with("-extension"))
    };
    let host = header("host").unwrap_or_default();
    let host = host.rsplit_once(':').map_or(host.as_str(), |(name, _)| name);
    if !header("origin").is_none_or(is_extension) || !["localhost", "127.0.0.1"].contains(&host) {
        bail!("it came from a web page, not from the extension");
    }
    let is_json = header("content-type").is_some_and(|value| value.starts_with("application/json"));
    ensure!(request.method == Some("POST") && is_json, "it is not a POST of application/json");
    let length: Option<u64> = header("content-length").and_then(|value| value.parse().ok());
    let length = length.context("it does not state its length")?;
    ensure!(length <= LARGEST_BODY, "it is larger than {}", show_size(LARGEST_BODY));
    Ok(length as usize)
}

/// No request gets more room than the largest body.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_request(bytes: &[u8]) {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    if request.parse(bytes).is_ok() {
        assert!(!body_length(&request).is_ok_and(|length| length as u64 > LARGEST_BODY));
    }
}
