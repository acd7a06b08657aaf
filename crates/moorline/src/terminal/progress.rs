//! A progress bar on standard error, drawn only on a terminal and only for work that takes a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressDrawTarget, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(200);

pub(crate) struct ProgressBar {
    bar: indicatif::ProgressBar,
    started: Instant,
}

impl ProgressBar {
    pub(crate) fn counting() -> Self {
        Self::new("{msg} [{bar:30}] {human_pos}/{human_len}")
    }

    pub(crate) fn bytes() -> Self {
        Self::new("{msg} [{bar:30}] {decimal_bytes}/{decimal_total_bytes} {eta}")
    }

    fn new(template: &str) -> Self {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = indicatif::ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self { bar: bar.with_style(style.progress_chars("=> ")), started: Instant::now() }
    }

    pub(crate) fn show(&self, stage: &str, done: u64, total: u64) {
        if self.started.elapsed() < QUIET_START {
            return;
        }
        self.bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        self.bar.set_message(stage.to_owned());
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
