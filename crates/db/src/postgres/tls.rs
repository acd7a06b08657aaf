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
use tokio_postgres_rustls::MakeRustlsConnect;

/// A URL's `sslmode`, `sslrootcert`, `sslcert` and `sslkey`.
#[derive(Default)]
pub(super) struct Trust {
    pub(super) mode: String,
    pub(super) root: Option<String>,
    pub(super) certificate: Option<String>,
    pub(super) key: Option<String>,
}

pub(super) fn connector(trust: &Trust) -> Result<MakeRustlsConnect, String> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new(trust, &provider)?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match (&trust.certificate, &trust.key) {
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
    fn new(trust: &Trust, provider: &Arc<CryptoProvider>) -> Result<Self, String> {
        let file = trust.root.as_deref().filter(|root| *root != "system");
        let roots =
            file.map(|file| certificates("sslrootcert", file)).transpose()?.unwrap_or_default();
        let chain: Option<Arc<dyn ServerCertVerifier>> = if file.is_some() {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            let verifier =
                WebPkiServerVerifier::builder_with_provider(store.into(), Arc::clone(provider));
            Some(verifier.build().map_err(|error| format!("sslrootcert: {error}"))?)
        } else if trust.root.is_some() || trust.mode.starts_with("verify") {
            let system = rustls_platform_verifier::Verifier::new(Arc::clone(provider));
            Some(Arc::new(system.map_err(|error| error.to_string())?))
        } else {
            None
        };
        // Anyone can get a certificate from the system's authorities, so with them the name counts.
        let checks_name = trust.mode == "verify-full" || file.is_none();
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
