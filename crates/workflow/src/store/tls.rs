//! A PostgreSQL URL, with the settings for TLS that `psql` knows and the driver does not.

use std::io;
use std::sync::Arc;

use deadpool_postgres::tokio_postgres::Config;
use deadpool_postgres::tokio_postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(super) fn settings(url: &str) -> io::Result<(Config, MakeRustlsConnect)> {
    // A message about a part of a malformed URL could quote the password.
    let invalid = || {
        let message = "this is not a PostgreSQL URL; write `postgres://user:password@host/database`, with any `@`, `/`, `?` or `#` in the password percent-encoded";
        io::Error::new(io::ErrorKind::InvalidInput, message)
    };
    let rest = ["postgres://", "postgresql://"]
        .iter()
        .find_map(|scheme| url.strip_prefix(scheme))
        .ok_or_else(invalid)?;
    if rest.rsplit_once('@').is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?'])) {
        return Err(invalid());
    }
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let setting = |key: &str| {
        query.split('&').find_map(|pair| pair.strip_prefix(key)).map(prompt_core::names::percent_decoded)
    };
    let others: Vec<&str> = query
        .split('&')
        .filter(|pair| !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert="))
        .collect();
    let mut config: Config =
        format!("{base}?{}", others.join("&")).trim_end_matches('?').parse().map_err(|_| invalid())?;
    let root = setting("sslrootcert=");
    let (mode, verifies) = match setting("sslmode=").as_deref() {
        Some("disable") => (SslMode::Disable, false),
        None | Some("allow" | "prefer") => (SslMode::Prefer, root.is_some()),
        Some("require") => (SslMode::Require, root.is_some()),
        Some("verify-ca" | "verify-full") => (SslMode::Require, true),
        Some(_) => {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "`sslmode` must be `disable`, `prefer`, `require`, `verify-ca` or `verify-full`",
            ));
        }
    };
    config.ssl_mode(mode);

    #[allow(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider is a large C build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let unverified = Arc::new(AnyServer(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?;
    let builder = if verifies {
        builder.with_root_certificates(roots(root.as_deref())?)
    } else {
        builder.dangerous().with_custom_certificate_verifier(unverified)
    };
    Ok((config, MakeRustlsConnect::new(builder.with_no_client_auth())))
}

fn roots(file: Option<&str>) -> io::Result<RootCertStore> {
    let certificates = match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|cause| io::Error::other(format!("cannot read `sslrootcert`: {cause}")))?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    Ok(roots)
}

/// `prefer` and `require` encrypt, but do not ask who the server is.
#[derive(Debug)]
struct AnyServer(WebPkiSupportedAlgorithms);

type Verdict<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for AnyServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
