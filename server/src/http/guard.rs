//! There are no accounts, so the server refuses whatever another site's page could make a browser send.

use std::net::IpAddr;

use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use super::Server;
use crate::error::{Code, Result};
use crate::graphql::Access;

pub struct Guard {
    /// Names that the server answers to, besides `localhost` and addresses.
    pub hosts: Vec<String>,
    /// Whether it listens on loopback alone, and so answers to no other address.
    pub is_local: bool,
    pub token: Option<String>,
    pub read_token: Option<String>,
}

impl Guard {
    pub fn access(&self, offered: Option<&str>) -> Result<Access> {
        let is = |token: &Option<String>| {
            token
                .as_deref()
                .zip(offered)
                .is_some_and(|(token, offered)| token.as_bytes().ct_eq(offered.as_bytes()).into())
        };
        match () {
            () if is(&self.token) || (self.token.is_none() && self.read_token.is_none()) => Ok(Access::Write),
            () if is(&self.read_token) => Ok(Access::Read("This token can only read")),
            () => Err(Code::Unauthenticated
                .because("Send the server's access token, as the header `Authorization: Bearer TOKEN`")),
        }
    }

    /// A name that the operator did not list may be another site's, made to lead to this machine.
    fn knows(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if self.hosts.iter().any(|known| known.eq_ignore_ascii_case(host)) => true,
            Ok(address) => address.is_loopback() || !self.is_local,
            Err(_) => host.eq_ignore_ascii_case("localhost"),
        }
    }
}

pub fn bearer(value: &str) -> Option<&str> {
    value
        .split_once(' ')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
}

pub fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub(super) async fn same_site(
    State(server): State<Server>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let host = text(headers, header::HOST)
        .and_then(|host| host.parse::<Authority>().ok())
        .or_else(|| request.uri().authority().cloned());
    let Some(host) = host.filter(|host| server.guard.knows(host.host()) && !host.as_str().contains('@'))
    else {
        return Err(Code::Forbidden.because(
            "The server does not answer to this host name. Its operator can list one with --allow-host",
        ));
    };
    let is_own = |origin: &str| {
        origin
            .parse::<Uri>()
            .is_ok_and(|origin| origin.scheme().is_some() && origin.authority() == Some(&host))
    };
    // A link from another site may open a page, but not run a query or start a download.
    let is_page = match request.extensions().get::<MatchedPath>() {
        Some(route) => route.as_str() == "/graphql" && request.uri().query().is_none(),
        // What no route matches goes to the web app's files.
        None => true,
    };
    let opens_page =
        is_page && text(headers, "sec-fetch-mode") == Some("navigate") && request.method().is_safe();
    let is_foreign = text(headers, "sec-fetch-site")
        .is_some_and(|site| !matches!(site, "same-origin" | "none"))
        && !opens_page;
    if is_foreign || !text(headers, header::ORIGIN).is_none_or(is_own) {
        return Err(Code::Forbidden.because("The server does not answer to pages of other sites"));
    }
    Ok(next.run(request).await)
}

/// A caller with a valid token, where the server wants one.
pub(super) struct Caller(pub Access);

impl FromRequestParts<Server> for Caller {
    type Rejection = crate::error::Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        server.guard.access(text(&parts.headers, header::AUTHORIZATION).and_then(bearer)).map(Self)
    }
}
