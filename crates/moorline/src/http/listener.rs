//! The socket, TLS, and an orderly end.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use crate::failure::{Failure, Result};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Also how long an idle connection is kept: longer than the minute of most load balancers.
const HEAD_LIMIT: Duration = Duration::from_secs(75);
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(20);

pub(crate) struct Listener {
    socket: std::net::TcpListener,
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
}

impl Listener {
    /// Binds `HOST:PORT`, or a bare port on loopback.
    pub(crate) fn bind(address: &str) -> Result<Self> {
        let bound = match address.trim_start_matches(':').parse::<u16>() {
            Ok(port) => std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)),
            Err(_) => std::net::TcpListener::bind(address),
        };
        let listener = bound.and_then(|socket| {
            socket.set_nonblocking(true)?;
            Ok(Self { address: socket.local_addr()?, socket, tls: None })
        });
        listener.map_err(|error| {
            let message = format!("cannot listen on {address}: {error}");
            let hint = "Give a free port, such as 7700 or 0.0.0.0:7700; port 0 picks one.";
            match error.kind() {
                std::io::ErrorKind::InvalidInput => Failure::usage(message, hint),
                _ => Failure::unavailable(message, hint),
            }
        })
    }

    /// Serves HTTPS, from a certificate chain and its key in PEM files.
    pub(crate) fn with_tls(self, certificate: &Path, key: &Path) -> Result<Self> {
        let unusable = |file: &Path, cause: &dyn std::fmt::Display| {
            let message = format!("{} cannot be used for TLS: {cause}", file.display());
            Failure::unavailable(message, "Give a certificate chain and its key, as PEM files.")
        };
        let chain = (CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect))
            .map_err(|error| unusable(certificate, &error))?;
        let private = PrivateKeyDer::from_pem_file(key).map_err(|error| unusable(key, &error))?;
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
            .map_err(|error| unusable(certificate, &error))?;
        Ok(Self { tls: Some(Arc::new(config).into()), ..self })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub(crate) fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Serves until the process is asked to stop, and then finishes the requests under way.
    pub(crate) fn serve(self, router: Router) -> Result<()> {
        let failure = |error| Failure::unavailable(error, "The system is out of threads or files.");
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .max_blocking_threads(2 * crate::workers::MOST_RUNNING)
            .thread_stack_size(8 << 20)
            .build()
            .map_err(failure)?;
        let outcome = runtime.block_on(self.accept(router));
        runtime.shutdown_background();
        outcome.map_err(failure)
    }

    async fn accept(self, router: Router) -> std::io::Result<()> {
        let mut stop = std::pin::pin!(stop_signal()?);
        let _ = writeln!(std::io::stderr(), "listening on {}", self.url());
        if !self.is_loopback() && self.tls.is_none() {
            tracing::warn!(
                "tokens travel in the clear: give --tls-cert, or put a TLS proxy in front"
            );
        }
        let (socket, connections) = (TcpListener::from_std(self.socket)?, GracefulShutdown::new());
        loop {
            tokio::select! {
                () = &mut stop => break,
                accepted = socket.accept() => match accepted {
                    Ok((stream, _)) => {
                        tokio::spawn(greet(stream, self.tls.clone(), router.clone(), connections.watcher()));
                    }
                    Err(error) => {
                        tracing::warn!(%error, "a connection could not be accepted");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
        drop(socket);
        let finished = timeout(SHUTDOWN_LIMIT, connections.shutdown()).await.is_ok();
        tracing::info!(finished, "stopped");
        Ok(())
    }
}

async fn greet(stream: TcpStream, tls: Option<TlsAcceptor>, router: Router, watcher: Watcher) {
    // Otherwise a small reply waits 40 ms for an acknowledgement.
    let _ = stream.set_nodelay(true);
    match tls {
        None => converse(stream, router, watcher).await,
        Some(tls) => {
            if let Ok(Ok(stream)) = timeout(HANDSHAKE_LIMIT, tls.accept(stream)).await {
                converse(stream, router, watcher).await;
            }
        }
    }
}

async fn converse<S>(stream: S, router: Router, watcher: Watcher)
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_LIMIT)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    if let Err(error) = watcher.watch(connection).await {
        tracing::debug!(%error, "a connection ended early");
    }
}

/// Listens from now on, so that no signal after `listening on` is missed.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
