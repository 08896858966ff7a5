//! The HTTP routes, and who may use them.

mod downloads;
mod graphql;
mod guard;
mod multipart;
mod pages;
mod webapp;

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};

pub use self::guard::Guard;
use crate::error::{Code, Error, Result};
use crate::graphql::Api;
use crate::services::App;

#[derive(Clone)]
struct Server {
    app: Arc<App>,
    api: Api,
    guard: Arc<Guard>,
}

pub fn router(app: Arc<App>, guard: Guard) -> Router {
    let server = Server { api: Api::new(Arc::clone(&app)), app, guard: Arc::new(guard) };
    Router::new()
        .route("/assets/{name}", get(pages::asset))
        // Its handlers set their own limits, which differ for JSON and for uploads.
        .route("/graphql", get(graphql::get).post(graphql::post).layer(DefaultBodyLimit::disable()))
        .route("/export", get(downloads::linked))
        .route("/export/{file}", get(downloads::master))
        .route("/download/{entity}/{version}/{dataset}", get(downloads::original))
        .route("/download/{entity}/{version}/{dataset}/{number}", get(downloads::original))
        .route("/download/reconciliation/{id}/{side}/{number}", get(downloads::side))
        .route("/report/run/{run}/{format}", get(downloads::run))
        .route("/report/survey/{survey}/{format}", get(downloads::survey))
        .route("/report/entity/{entity}/{version}/{format}", get(downloads::redundancy))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .fallback(webapp::serve)
        .layer(map_response(as_json))
        .layer(from_fn_with_state(server.clone(), guard::same_site))
        .layer(from_fn_with_state(server.clone(), observe))
        .with_state(server)
}

async fn health(State(server): State<Server>) -> Result<&'static str> {
    if server.app.stopping.is_cancelled() {
        return Err(Code::Unavailable.because("The server is stopping"));
    }
    server.app.store.ping().await.map(|()| "ok\n")
}

async fn metrics(State(server): State<Server>, _: guard::Caller) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], server.app.metrics.render())
}

/// The router refuses a method or a path in its own form, and a client has only one to read.
async fn as_json(response: Response) -> Response {
    let message = match response.status() {
        _ if response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json") => {
            return response;
        }
        StatusCode::METHOD_NOT_ALLOWED => "This path does not take that method",
        StatusCode::BAD_REQUEST => "A part of this path is not valid",
        _ => return response,
    };
    (response.status(), Code::BadRequest.because(message)).into_response()
}

/// Logs and counts a request by its route, never by its address, which can hold users' data.
async fn observe(State(server): State<Server>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let (method, start) = (request.method().clone(), Instant::now());
    let mut response = next.run(request).await;
    let (status, took) = (response.status().as_u16(), start.elapsed());
    server.app.metrics.request(&route, status, took);
    tracing::info!(%method, route, status, milliseconds = took.as_millis() as u64, "request");
    // Angular adds its components' styles as elements of the page.
    let policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                  frame-ancestors 'none'; form-action 'none'; base-uri 'self'";
    let headers = [
        ("content-security-policy", policy),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
        ("cache-control", "no-store"),
    ];
    for (name, value) in headers {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// In the shape of a GraphQL answer, so that a client has one kind of error to read.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.code {
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::VersionExpired => StatusCode::GONE,
            Code::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(serde_json::json!({ "errors": [self.into_server_error()] }))).into_response()
    }
}
