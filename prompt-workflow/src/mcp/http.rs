//! Streamable HTTP, and who may use it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse as _, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq as _;

use super::{Handler, MOST_REQUEST_BYTES};

/// Where to listen, and whom to admit.
///
/// A request's `Host`, and its `Origin` if it has one, must name loopback, the address itself or
/// an allowed host. There is no TLS: put a proxy in front for that.
#[derive(Clone)]
pub struct HttpOptions {
    address: SocketAddr,
    token: Option<String>,
    hosts: Vec<String>,
}

impl HttpOptions {
    /// Listens on `address`. Any but a loopback address also needs a [`token`](Self::token).
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: None, hosts: Vec::new() }
    }

    /// Requires `Authorization: Bearer <token>` on every request.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Admits one more name by which clients reach this server.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    pub(super) async fn serve(self, handler: Handler) -> io::Result<()> {
        let refuse = |message: String| Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        match &self.token {
            Some(token) if token.trim().is_empty() => return refuse("the bearer token is empty".to_owned()),
            None if !self.address.ip().is_loopback() => {
                return refuse(format!(
                    "{} is not a loopback address, so it needs a bearer token",
                    self.address
                ));
            }
            _ => {}
        }
        let mut hosts = [&["localhost", "127.0.0.1", "::1"].map(str::to_owned)[..], &self.hosts].concat();
        hosts.extend(Some(self.address.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string()));
        let origins = hosts.iter().flat_map(|host| {
            let host =
                if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.clone() };
            ["http", "https"].map(|scheme| format!("{scheme}://{host}:*"))
        });
        // Runs live in the store, so there is nothing for a session to hold, or to leak.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MOST_REQUEST_BYTES)
            .with_allowed_origins(origins.collect::<Vec<String>>())
            .with_allowed_hosts(hosts);
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let router = axum::Router::new()
            .route_service("/mcp", service)
            .layer(middleware::from_fn_with_state(self.token, authorize));
        let listener = tokio::net::TcpListener::bind(self.address).await?;
        tracing::info!("listening on http://{}/mcp", listener.local_addr()?);
        axum::serve(listener, router).await
    }
}

async fn authorize(State(token): State<Option<String>>, request: Request, next: Next) -> Response {
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, given)| given);
    if token.is_some_and(|token| !bool::from(token.as_bytes().ct_eq(given.as_bytes()))) {
        return (
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
            "send `Authorization: Bearer <token>`",
        )
            .into_response();
    }
    next.run(request).await
}

/// Leaves out the token.
impl std::fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HttpOptions")
            .field("address", &self.address)
            .field("hosts", &self.hosts)
            .finish_non_exhaustive()
    }
}
