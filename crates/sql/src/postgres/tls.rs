//! TLS with the meanings that libpq gives to `sslmode`.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::PostgresAddress;
use super::parameters::Parameters;

/// `sslmode`, `sslrootcert`, `sslcert`, `sslkey` and `ssl_min_protocol_version`.
pub(super) struct TlsOptions {
    mode: String,
    root: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
    least_version: Option<String>,
}

impl TlsOptions {
    /// Takes its parameters. For those that are absent, libpq's files in `~/.postgresql` stand in.
    pub(super) fn take(parameters: &mut Parameters, address: &PostgresAddress) -> Self {
        let usual = |name: &str| {
            let file = address.user_file(&format!(".postgresql/{name}"), name)?;
            file.is_file().then(|| file.display().to_string())
        };
        // libpq would go on in the clear if a merely preferred TLS failed its check.
        let is_demanded = parameters.get("sslmode").is_some_and(|it| DEMANDING.contains(&it));
        let root = parameters.take("sslrootcert");
        let certificate = parameters.take("sslcert").or_else(|| usual("postgresql.crt"));
        let key = parameters.take("sslkey");
        Self {
            mode: parameters.take("sslmode").unwrap_or_default(),
            root: root.or_else(|| usual("root.crt").filter(|_| is_demanded)),
            key: key.or_else(|| certificate.as_ref().and(usual("postgresql.key"))),
            certificate,
            least_version: parameters.take("ssl_min_protocol_version"),
        }
    }

    pub(super) fn ssl_mode(&self) -> Result<SslMode, String> {
        match self.mode.as_str() {
            "disable" => Ok(SslMode::Disable),
            "" | "allow" | "prefer" if self.root.as_deref() != Some("system") => {
                Ok(SslMode::Prefer)
            }
            mode if mode.is_empty() || DEMANDING.contains(&mode) => Ok(SslMode::Require),
            _ => Err("sslmode must be disable, prefer, require, verify-ca or verify-full".into()),
        }
    }

    pub(super) fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier = Verifier::new(self, &provider)?;
        let latest = [&rustls::version::TLS13];
        let versions = match &self.least_version {
            Some(least) if least.eq_ignore_ascii_case("TLSv1.3") => &latest[..],
            _ => rustls::DEFAULT_VERSIONS,
        };
        let config = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(versions)
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match (&self.certificate, &self.key) {
            (Some(certificate), Some(key)) => {
                let key = PrivateKeyDer::from_pem_file(key)
                    .map_err(|error| format!("sslkey {key}: {error}"))?;
                config
                    .with_client_auth_cert(certificates("sslcert", certificate)?, key)
                    .map_err(|it| it.to_string())?
            }
            (None, None) => config.with_no_client_auth(),
            _ => return Err("sslcert and sslkey must be given together".to_owned()),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

/// The modes that refuse a server without TLS.
const DEMANDING: [&str; 3] = ["require", "verify-ca", "verify-full"];

fn certificates(parameter: &str, file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    read.map_err(|error| format!("{parameter} {file}: {error}"))
}

#[derive(Debug)]
struct Verifier {
    /// `None` encrypts without asking who answers, as `prefer` and `require` do.
    chain: Option<Arc<dyn ServerCertVerifier>>,
    /// The certificates of `sslrootcert`, of which a self-signed server presents one itself.
    roots: Vec<CertificateDer<'static>>,
    checks_name: bool,
    provider: Arc<CryptoProvider>,
}

impl Verifier {
    fn new(options: &TlsOptions, provider: &Arc<CryptoProvider>) -> Result<Self, String> {
        let file = options.root.as_deref().filter(|root| *root != "system");
        let roots =
            file.map(|file| certificates("sslrootcert", file)).transpose()?.unwrap_or_default();
        let chain: Option<Arc<dyn ServerCertVerifier>> = if file.is_some() {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            let verifier =
                WebPkiServerVerifier::builder_with_provider(store.into(), Arc::clone(provider));
            Some(verifier.build().map_err(|error| format!("sslrootcert: {error}"))?)
        } else if options.root.is_some() || options.mode.starts_with("verify") {
            let system = rustls_platform_verifier::Verifier::new(Arc::clone(provider));
            Some(Arc::new(system.map_err(|error| error.to_string())?))
        } else {
            None
        };
        // Anyone can get a certificate from the system's authorities, so with them the name counts.
        let checks_name = options.mode == "verify-full" || file.is_none();
        Ok(Self { chain, roots, checks_name, provider: Arc::clone(provider) })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(chain) = &self.chain else { return Ok(ServerCertVerified::assertion()) };
        let verdict = match chain.verify_server_cert(own, intermediates, name, ocsp, now) {
            // The chain's rules refuse an authority's certificate as a server's own.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.roots.contains(own) =>
            {
                rustls::client::verify_server_name(&own.try_into()?, name)
            }
            verdict => verdict.map(drop),
        };
        match verdict {
            Err(rustls::Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) if !self.checks_name => Ok(ServerCertVerified::assertion()),
            verdict => verdict.map(|()| ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(
            message,
            certificate,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(
            message,
            certificate,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
