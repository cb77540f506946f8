//! The page's files, which the binary holds.

use hyper::StatusCode;

use super::http::Reply;

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../web/", $path)))),*]
    };
}

const FILES: [(&str, &str); 13] = files![
    "base.css",
    "dom.js",
    "widgets.js",
    "review/index.html",
    "review/review.css",
    "review/api.js",
    "review/field.js",
    "review/main.js",
    "review/request.js",
    "review/source.js",
    "review/speech.js",
    "review/suite.js",
    "review/test.js",
];

pub(super) fn file(route: &str) -> Reply {
    let route = if route.is_empty() {
        "review/index.html"
    } else {
        route
    };
    let Some((_, text)) = FILES.iter().find(|it| it.0 == route) else {
        return Reply::error(StatusCode::NOT_FOUND, "there is no such file");
    };
    Reply {
        status: StatusCode::OK,
        media_type: match route.rsplit('.').next() {
            Some("html") => "text/html",
            Some("css") => "text/css",
            _ => "text/javascript",
        },
        body: (*text).into(),
    }
}
