//! The web page, embedded. It calls the same RPCs as everyone.

macro_rules! scripts {
    ($($name:literal),*) => {
        &[
            ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
            ("/style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
            $((concat!("/", $name), "text/javascript; charset=utf-8", include_str!(concat!("../page/", $name)))),*
        ]
    };
}

/// Each file's path, media type and content.
pub const PAGE: &[(&str, &str, &str)] = scripts!(
    "api.js",
    "app.js",
    "bags.js",
    "corpora.js",
    "dom.js",
    "items.js",
    "lists.js",
    "progress.js",
    "questions.js",
    "session.js"
);
