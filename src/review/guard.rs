//! Checks each request's token, host and origin. The page runs code, so only the browser that was
//! given its address may use it.

use hyper::{Method, Request};
use subtle::ConstantTimeEq;

pub(super) struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self {
            port,
            // From a cryptographic generator that the system seeds.
            token: format!("{:032x}", rand::random::<u128>()),
        }
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// The route that follows the token, or why the request is refused.
    pub fn admit<'a, B>(&self, request: &'a Request<B>) -> Result<&'a str, &'static str> {
        let values = |name: &str| -> Vec<&[u8]> {
            let values = request.headers().get_all(name).iter();
            values.map(|value| value.as_bytes()).collect()
        };
        let is_own = |host: &[u8]| {
            // A browser leaves out the usual port.
            let port = if self.port == 80 {
                String::new()
            } else {
                format!(":{}", self.port)
            };
            let mut names = ["127.0.0.1", "localhost"].into_iter();
            names.any(|it| host.eq_ignore_ascii_case(format!("{it}{port}").as_bytes()))
        };
        // This stops DNS rebinding, by which any web site can point its own name at this machine.
        let host = match values("host")[..] {
            [host] if is_own(host) => host,
            _ => return Err("this page is served only as 127.0.0.1 or localhost, on its own port"),
        };
        match values("origin")[..] {
            [] if request.method() == Method::GET => {}
            [origin] if origin.strip_prefix(b"http://") == Some(host) => {}
            _ => return Err("this request does not come from the review page"),
        }
        let path = request.uri().path().strip_prefix('/');
        path.and_then(|path| path.split_once('/'))
            .filter(|(token, _)| token.as_bytes().ct_eq(self.token.as_bytes()).into())
            .map(|(_, route)| route)
            .ok_or("open the whole address that testsmith review printed")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(line: &str, headers: &str) -> bool {
        let guard = Guard {
            port: 81,
            token: "secret".into(),
        };
        let (method, uri) = line.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(uri);
        for (name, value) in headers.lines().filter_map(|it| it.split_once(": ")) {
            request = request.header(name, value);
        }
        guard.admit(&request.body(()).unwrap()).is_ok()
    }

    #[test]
    fn a_request_needs_the_token_our_host_and_our_origin() {
        let own = "Host: 127.0.0.1:81\nOrigin: http://127.0.0.1:81";

        assert!(admits("GET /secret/?x", "host: LOCALHOST:81"));
        assert!(admits("POST /secret/api/run", own));
        for line in [
            "GET /",
            "GET //",
            "GET /secre/",
            "GET /secrets/",
            "POST /api/run?/secret/",
        ] {
            assert!(!admits(line, own), "{line}");
        }
        for headers in [
            "Accept: */*",
            "Host: site.example:81",
            "Host: localhost.example:81",
            "Host: 127.0.0.1:82",
            "Host: 127.0.0.1:81\nHost: site.example",
            "Host: 127.0.0.1:81\nOrigin: null",
            "Host: 127.0.0.1:81\nOrigin: http://127.0.0.1:8100",
            "Host: 127.0.0.1:81\nOrigin: http://site.example",
        ] {
            assert!(!admits("GET /secret/", headers), "{headers}");
        }
        assert!(!admits("POST /secret/api/run", "Host: 127.0.0.1:81"));
    }

    #[test]
    fn each_run_has_a_token_of_its_own() {
        assert_ne!(Guard::new(81).address(), Guard::new(81).address());
    }
}
