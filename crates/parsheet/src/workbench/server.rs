//! Answers the browser's requests. Only a page that this run has served may change anything.

use super::actions::Action;
use super::state::Workbench;
use crate::prototype::page;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use std::io;

/// The most bytes that a request may have.
const MOST_BYTES: usize = 4 << 20;
/// The page may load nothing from elsewhere, run no script but its own, and stand in no other page's frame.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A status, a media type and a body.
type Reply = (u16, &'static str, String);

fn refusal(status: u16, message: &str) -> Reply {
    (status, "text/plain", message.into())
}

fn header<'r>(request: &'r Request<Incoming>, name: &str) -> Option<&'r str> {
    request.headers().get(name)?.to_str().ok()
}

fn get(path: &str, workbench: &Workbench) -> Reply {
    let state = workbench.lock();
    let module =
        page::PLAYER.into_iter().chain(page::WORKBENCH).find(|module| path.strip_prefix("/page/") == Some(module.0));
    match (path, module, path.strip_prefix("/part/").and_then(|name| state.part(name))) {
        ("/", ..) => {
            let state = page::inside_script(&state.to_json());
            let scripts = format!(
                r#"<script type="application/json" id="data">{state}</script><script type="module" src="/page/workbench.js"></script>"#
            );
            (200, "text/html", page::html(include_str!("../../page/workbench.css"), &scripts))
        }
        ("/version", ..) => (200, "text/plain", state.version()),
        ("/state", ..) => (200, "application/json", state.to_json().to_string()),
        (_, Some((_, code)), _) => (200, "text/javascript", code.into()),
        (.., Some(part)) => (200, "text/plain", part.to_string()),
        _ => refusal(404, "There is only the workbench, at /."),
    }
}

fn act(body: &[u8], workbench: &Workbench) -> Reply {
    match serde_json::from_slice::<Action>(body).map(|action| workbench.act(action)) {
        Ok(Ok(answer)) => (200, "application/json", answer.to_string()),
        Ok(Err(error)) => refusal(422, &error.to_string()),
        Err(error) => refusal(400, &format!("The request can't be read: {error}")),
    }
}

async fn reply(request: Request<Incoming>, workbench: Workbench, token: &str) -> Reply {
    // A site that points its own name at loopback would otherwise be able to read the game.
    let (host, path) = (header(&request, "Host").unwrap_or_default(), request.uri().path().to_owned());
    if !["127.0.0.1", "localhost"].contains(&host.split(':').next().unwrap_or(host)) {
        return refusal(403, "This is served to this machine alone.");
    }
    let work: Box<dyn FnOnce() -> Reply + Send> = if request.method() == Method::GET {
        Box::new(move || get(&path, &workbench))
    } else if request.method() != Method::POST || path != "/action" {
        return refusal(404, "There is only the workbench, at /.");
    } else if header(&request, "Origin") != Some(&format!("http://{host}")) {
        return refusal(403, "Only the workbench's own page may ask this.");
    } else if header(&request, "X-Token") != Some(token) {
        return refusal(
            403,
            "This page can only look. To change or play the game, open the whole address that `parsheet watch` printed.",
        );
    } else if let Ok(body) = Limited::new(request.into_body(), MOST_BYTES).collect().await {
        Box::new(move || act(&body.to_bytes(), &workbench))
    } else {
        return refusal(413, "The request is too large.");
    };
    // A long search must not hold up other requests.
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| refusal(500, &error.to_string()))
}

fn response((status, kind, body): Reply) -> hyper::http::Result<Response<Full<Bytes>>> {
    Response::builder()
        .status(status)
        .header("Content-Type", format!("{kind}; charset=utf-8"))
        .header("Cache-Control", "no-store")
        .header("X-Content-Type-Options", "nosniff")
        .header("Content-Security-Policy", POLICY)
        .body(body.into())
}

/// Starts a thread that answers every connection until the program ends.
pub fn start(listener: std::net::TcpListener, workbench: Workbench, token: String) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let serve = async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else { continue };
            let (workbench, token) = (workbench.clone(), token.clone());
            tokio::spawn(async move {
                let answer = hyper::service::service_fn(|request| async {
                    response(reply(request, workbench.clone(), &token).await)
                });
                _ = stream.set_nodelay(true);
                _ = http1::Builder::new().serve_connection(TokioIo::new(stream), answer).await;
            });
        }
    };
    std::thread::spawn(move || runtime.block_on(serve));
    Ok(())
}
