//! `testsmith review`: a local page on which a person chooses, edits and applies tests, and asks for more.

mod api;
mod apply;
mod ask;
mod guard;
mod http;
mod page;
mod request;
mod runs;
mod sandbox;
mod session;
mod suite;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use self::api::Api;
use self::guard::Guard;
use crate::llm::Setup;
use crate::plan::Planner;
use crate::report::Report;
use crate::{Error, Result};

pub(crate) struct Settings {
    /// 0 for any that is free.
    pub port: u16,
    pub model: Option<Setup>,
    pub kernel_sandbox: bool,
    pub planner: Arc<Planner>,
}

/// Serves the page until the process ends. `announce` is given its address.
pub(crate) fn serve(
    settings: Settings,
    report: Option<Report>,
    announce: impl FnOnce(&str),
) -> Result<()> {
    let refused = |error: std::io::Error| {
        Error::Usage(format!(
            "cannot listen on 127.0.0.1:{}: {error}\n  choose another --port",
            settings.port
        ))
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).map_err(refused)?;
    let guard = Guard::new(listener.local_addr().map_err(refused)?.port());
    let api = Arc::new(Api::new(settings, report));
    announce(&guard.address());
    let server = http::Server {
        guard,
        handler: Box::new(move |route, body| match body {
            Some(body) => api.answer(route, body),
            None => page::file(route),
        }),
    };
    server
        .serve(listener)
        .map_err(|error| Error::Failed(format!("cannot serve the review page: {error}")))
}
