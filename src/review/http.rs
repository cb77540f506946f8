//! The review page's HTTP server: its limits on requests, and the headers of every response.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::guard::Guard;
use crate::source::STACK_BYTES;

/// This is generous because a browser also sends the cookies of every other local server.
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: u64 = 1 << 20;
const MAX_CONNECTIONS: usize = 64;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    (
        "content-security-policy",
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

/// Answers a request that the guard has admitted, given its route and, for a POST, its body.
/// It has a thread to itself, so it may block.
type Handler = dyn Fn(&str, Option<&[u8]>) -> Reply + Send + Sync;

pub(super) struct Server {
    pub guard: Guard,
    pub handler: Box<Handler>,
}

pub(super) struct Reply {
    pub status: StatusCode,
    pub media_type: &'static str,
    pub body: String,
}

impl Reply {
    pub fn error(status: StatusCode, message: &str) -> Self {
        Self {
            status,
            media_type: "text/plain",
            body: message.into(),
        }
    }

    fn into_response(self) -> Response<String> {
        let mut response = Response::builder().status(self.status);
        for (name, value) in HEADERS {
            response = response.header(name, value);
        }
        response
            .header(
                "content-type",
                format!("{}; charset=utf-8", self.media_type),
            )
            .body(self.body)
            .expect("the headers are made of constants")
    }
}

impl Server {
    /// Returns only if the server cannot start.
    pub fn serve(self, listener: std::net::TcpListener) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        listener.set_nonblocking(true)?;
        let server = Arc::new(self);
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        runtime.block_on(async {
            let listener = TcpListener::from_std(listener)?;
            loop {
                if let Ok((stream, _)) = listener.accept().await
                    && let Ok(permit) = connections.clone().try_acquire_owned()
                {
                    let server = server.clone();
                    tokio::spawn(async move {
                        server.serve_connection(stream).await;
                        drop(permit);
                    });
                }
            }
        })
    }

    async fn serve_connection(self: Arc<Self>, stream: TcpStream) {
        let service = service_fn(|request| {
            let reply = self.clone().reply(request);
            async { Ok::<_, Infallible>(reply.await.into_response()) }
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .half_close(true)
            .max_buf_size(MAX_HEADER_BYTES)
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service);
        // After an error, either the client has gone or hyper has told it what was wrong.
        drop(connection.await);
    }

    async fn reply(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        let route = match self.guard.admit(&request) {
            Ok(route) => route.to_owned(),
            Err(reason) => return Reply::error(StatusCode::FORBIDDEN, reason),
        };
        let body = match (request.method(), request.body().size_hint().exact()) {
            (&Method::GET, _) => None,
            (&Method::POST, Some(..=MAX_BODY_BYTES)) => {
                match timeout(READ_TIMEOUT, request.into_body().collect()).await {
                    Ok(Ok(body)) => Some(body.to_bytes()),
                    _ => return Reply::error(StatusCode::BAD_REQUEST, "the request is incomplete"),
                }
            }
            (&Method::POST, length) => {
                // Closing with the body unread would reset the connection and lose the reply.
                if length.is_some_and(|it| it <= 4 * MAX_BODY_BYTES) {
                    drop(timeout(READ_TIMEOUT, request.into_body().collect()).await);
                }
                let message = "a request must state its length, which may be up to 1 MB";
                return Reply::error(StatusCode::PAYLOAD_TOO_LARGE, message);
            }
            _ => {
                return Reply::error(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "only GET and POST are served",
                );
            }
        };
        let handled = tokio::task::spawn_blocking(move || (self.handler)(&route, body.as_deref()));
        let panicked = |_| Reply::error(StatusCode::INTERNAL_SERVER_ERROR, "testsmith has crashed");
        handled.await.unwrap_or_else(panicked)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    #[test]
    fn a_request_past_a_limit_is_refused() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap();
        let guard = Guard::new(host.port());
        let path = guard.address().replace(&format!("http://{host}"), "");
        let handler: Box<Handler> = Box::new(|_, body| {
            assert_eq!(body, Some(&b"{}"[..]));
            Reply::error(StatusCode::OK, "")
        });
        std::thread::spawn(|| Server { guard, handler }.serve(listener));
        let status = |method: &str, rest: &str| {
            let mut stream = std::net::TcpStream::connect(host).unwrap();
            let head =
                format!("{method} {path} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n");
            stream.write_all((head + rest).as_bytes()).unwrap();
            let mut start = [0; "HTTP/1.1 200".len()];
            stream.read_exact(&mut start).unwrap();
            String::from_utf8_lossy(&start[9..]).into_owned()
        };
        let large_body = format!("Content-Length: 2000000\r\n\r\n{}", "a".repeat(2_000_000));
        let endless_header = format!("A: {}", "a".repeat(MAX_HEADER_BYTES));

        assert_eq!(status("POST", "Content-Length: 2\r\n\r\n{}"), "200");
        assert_eq!(
            status("POST", "Content-Length: 99999999999999\r\n\r\n{}"),
            "413"
        );
        assert_eq!(status("POST", "Transfer-Encoding: chunked\r\n\r\n"), "413");
        assert_eq!(status("POST", &endless_header), "431");
        assert_eq!(status("POST", &large_body), "413");
        assert_eq!(status("PUT", "\r\n"), "405");
    }
}
