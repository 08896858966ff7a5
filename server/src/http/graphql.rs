//! `/graphql`: queries by POST and GET, subscriptions by WebSocket, and the playground for a browser.

use std::time::Duration;

use async_graphql::http::ALL_WEBSOCKET_PROTOCOLS;
use async_graphql_axum::{GraphQLProtocol, GraphQLWebSocket};
use axum::Json;
use axum::extract::{FromRequestParts, Request, State, WebSocketUpgrade};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use bytesize::ByteSize;

use super::guard::{Caller, bearer, text};
use super::{Server, multipart, pages};
use crate::error::{Code, Error, Result};
use crate::graphql::{Access, Granted};
use crate::limits;

/// A socket that needs a token and has not shown it by then is closed.
const TIME_TO_GREET: Duration = Duration::from_secs(10);

pub(super) async fn post(
    State(server): State<Server>,
    Caller(access): Caller,
    request: Request,
) -> Result<Response> {
    let kind = text(request.headers(), header::CONTENT_TYPE)
        .unwrap_or_default()
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let request = match kind.as_str() {
        "application/json" => {
            let body = axum::body::to_bytes(request.into_body(), limits::REQUEST_BYTES).await;
            parse(&body.map_err(|_| too_long())?)?
        }
        "multipart/form-data" => multipart::receive(&server, access, request).await?,
        _ => {
            return Err(Code::BadRequest
                .because("Send the query as application/json, or files as multipart/form-data"));
        }
    };
    answer(server, request.data(Granted(access)), access).await
}

/// A request by GET. The library's own reading of one misses `operationName`.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Addressed {
    query: String,
    operation_name: Option<String>,
    #[serde(default)]
    variables: String,
}

pub(super) async fn get(State(server): State<Server>, request: Request) -> Result<Response> {
    let mut parts = request.into_parts().0;
    if parts.headers.contains_key(header::UPGRADE) {
        return subscribe(server, parts).await;
    }
    let Some(query) = parts.uri.query().map(str::to_owned) else { return Ok(pages::playground()) };
    let Caller(granted) = Caller::from_request_parts(&mut parts, &server).await?;
    let unusable = |cause| Code::BadRequest.because(format!("The address is no GraphQL request: {cause}"));
    let Addressed { query, operation_name, variables } =
        serde_urlencoded::from_str(&query).map_err(unusable)?;
    let mut request = async_graphql::Request::new(query);
    request.operation_name = operation_name;
    if !variables.is_empty() {
        request.variables = parse(variables.as_bytes())?;
    }
    answer(server, request.data(Granted(granted)), Access::Read("A mutation is sent with POST, not GET"))
        .await
}

/// It runs to its end even if the caller hangs up, so that no write stops between two of its steps.
async fn answer(server: Server, request: async_graphql::Request, access: Access) -> Result<Response> {
    Ok(Json(tokio::spawn(async move { server.api.answer(request, access).await }).await?).into_response())
}

pub(super) fn too_long() -> Error {
    Error::limit("The request's JSON", ByteSize(limits::REQUEST_BYTES as u64).display().si())
}

pub(super) fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|cause| {
        Code::BadRequest.because(format!("The request is not the JSON of one GraphQL operation: {cause}"))
    })
}

/// A browser cannot set a socket's headers, so the token may come in its first message.
async fn subscribe(server: Server, mut parts: Parts) -> Result<Response> {
    let refused = || Code::BadRequest.because("Open the WebSocket with the protocol graphql-transport-ws");
    let protocol = GraphQLProtocol::from_request_parts(&mut parts, &server).await.map_err(|_| refused())?;
    let upgrade = WebSocketUpgrade::from_request_parts(&mut parts, &server).await.map_err(|_| refused())?;
    let known = Caller::from_request_parts(&mut parts, &server).await.ok().map(|Caller(access)| access);
    let serve = async move |socket| {
        let (guard, (greeted, greeting)) = (server.guard.clone(), tokio::sync::oneshot::channel());
        let greet = async move |payload: serde_json::Value| {
            let header =
                ["Authorization", "authorization"].iter().find_map(|name| bearer(payload[name].as_str()?));
            let granted = known.map_or_else(|| guard.access(payload["token"].as_str().or(header)), Ok)?;
            let _ = greeted.send(());
            let mut session = async_graphql::Data::default();
            session.insert(Granted(granted));
            Ok(session)
        };
        let silent = async {
            if tokio::time::timeout(TIME_TO_GREET, greeting).await.is_ok() || known.is_some() {
                server.app.stopping.cancelled().await;
            }
        };
        tokio::select! {
            () = GraphQLWebSocket::new(socket, server.api.clone(), protocol).on_connection_init(greet).serve() => {}
            () = silent => {}
        }
    };
    Ok(upgrade.protocols(ALL_WEBSOCKET_PROTOCOLS).max_message_size(limits::REQUEST_BYTES).on_upgrade(serve))
}
