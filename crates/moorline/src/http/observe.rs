//! One log line for each request, and Prometheus metrics. Neither holds what a caller sent.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use moorline_team::Token;
use moorline_tools::VERSION;
use parking_lot::Mutex;

use super::App;

const BUCKET_SECONDS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];

/// The catalog's name of the tool that a response comes from.
#[derive(Clone, Copy)]
pub(super) struct ToolName(pub(super) &'static str);

/// Labels come from the router and the catalog, so their number is bounded and they need no escapes.
#[derive(Default)]
pub(super) struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    requests: BTreeMap<(String, u16), u64>,
    tools: BTreeMap<&'static str, u64>,
    durations: BTreeMap<String, Histogram>,
}

#[derive(Default)]
struct Histogram {
    within: [u64; BUCKET_SECONDS.len()],
    count: u64,
    seconds: f64,
}

pub(super) async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str);
    let (route, started) = (route.to_owned(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    let tool = response.extensions().get::<ToolName>().map(|tool| tool.0);
    let token = response.extensions().get::<Token>();
    if status != 200 || !matches!(&*route, "/healthz" | "/readyz" | "/metrics") {
        let (org, token_id) = (token.map(|it| &*it.org), token.map(|it| &*it.token_id));
        let micros = (seconds * 1e6) as u64;
        tracing::info!(route, status, tool, org, token_id, micros, "request");
    }
    app.metrics.record(route, status, tool, seconds);
    response
}

pub(super) async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], app.metrics.render())
}

impl Metrics {
    fn record(&self, route: String, status: u16, tool: Option<&'static str>, seconds: f64) {
        let mut counts = self.0.lock();
        *counts.requests.entry((route.clone(), status)).or_default() += 1;
        if let Some(tool) = tool {
            *counts.tools.entry(tool).or_default() += 1;
        }
        let histogram = counts.durations.entry(route).or_default();
        for (within, bound) in histogram.within.iter_mut().zip(BUCKET_SECONDS) {
            *within += u64::from(seconds <= bound);
        }
        histogram.count += 1;
        histogram.seconds += seconds;
    }

    fn render(&self) -> String {
        let (counts, mut text) = (self.0.lock(), String::new());
        let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
            let _ = writeln!(text, "# HELP moorline_{name} {help}\n# TYPE moorline_{name} {kind}");
            for sample in samples {
                let _ = writeln!(text, "moorline_{name}{sample}");
            }
        };
        family("build_info", "gauge", "The version.", vec![format!("{{version=\"{VERSION}\"}} 1")]);
        let requests = (counts.requests.iter())
            .map(|((route, status), n)| format!("{{route=\"{route}\",status=\"{status}\"}} {n}"));
        family("http_requests_total", "counter", "Requests answered.", requests.collect());
        let tools = counts.tools.iter().map(|(tool, n)| format!("{{tool=\"{tool}\"}} {n}"));
        family("tool_calls_total", "counter", "Calls of each tool.", tools.collect());
        let durations = counts.durations.iter().flat_map(|(route, it)| it.samples(route));
        family(
            "http_request_duration_seconds",
            "histogram",
            "Time to answer.",
            durations.collect(),
        );
        text
    }
}

impl Histogram {
    fn samples(&self, route: &str) -> Vec<String> {
        let bounds = BUCKET_SECONDS.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
        let buckets = (bounds.zip(self.within.iter().chain([&self.count])))
            .map(|(bound, n)| format!("_bucket{{route=\"{route}\",le=\"{bound}\"}} {n}"));
        let sum = format!("_sum{{route=\"{route}\"}} {}", self.seconds);
        buckets.chain([sum, format!("_count{{route=\"{route}\"}} {}", self.count)]).collect()
    }
}
