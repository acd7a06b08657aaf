//! What a command works with: the settings, and the catalog behind them.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use moorline_embed::{Embedder, NotReady};
use moorline_formats::document::Worker;
use moorline_memory::project::enclosing_folder;
use moorline_store::{Deadline, Org};
use moorline_team::Directory;
use moorline_tools::{
    Call, Caller, Code, Effect, Error, Options, Reply, Service, StoreLocation, catalog,
};
use moorline_tree::Checkout;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::environment;
use crate::failure::Result;
use crate::flags::Flags;
use crate::logins::Logins;
use crate::settings::{self, Settings};
use crate::terminal::{self, ProgressBar};

/// A search embeds what is pending for this long, and then goes ahead.
const TIME_FOR_BACKLOG: Duration = Duration::from_millis(700);
/// A client's handshake waits for this, so a store that is away must not hold it up.
const TIME_TO_FIND_PROJECT: Duration = Duration::from_secs(2);

/// How long a process lives, which decides whether watching files pays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lifetime {
    OneCommand,
    Server,
}

pub(crate) struct Session {
    pub(crate) settings: Settings,
    pub(crate) service: Arc<Service>,
    pub(crate) caller: Caller,
    pub(crate) json: bool,
}

impl Session {
    /// Reads the settings and finds the project. Opens the store only to check `--org`, or outside git.
    pub(crate) fn start(flags: &Flags, lifetime: Lifetime) -> Result<Self> {
        let home = environment::data_home()?;
        let settings = Settings::load(&home)?;
        let settings_home = home.clone();
        let redact = settings.flag(&settings::REDACT);
        moorline_store::masking::set_masking_of_old_rows(redact);
        let (logins, embedder) = (Logins::in_home(&home), Embedder::new(settings.embedding()));
        let org = flags.org.as_deref().map_or_else(Org::local, Org::new);
        let checkout = environment::project(flags.project.as_deref())?
            .map(|it| enclosing_project(it, settings.main_store(), org, embedder.clone()));
        let service = Service::new(Options {
            user_home: std::env::home_dir(),
            document_reader: Worker::new(environment::own_program(), &["read-document"]),
            checkout,
            login: Box::new(move |checkout, memory| logins.current(checkout, memory)),
            store: settings.main_store(),
            stores: settings.other_stores(),
            embedder,
            model_setting: Box::new({
                let home = home.clone();
                move || Some(Settings::load(&home).ok()?.embedding().model_id())
            }),
            reranker: settings.reranker(),
            tree: moorline_tree::Options {
                exclude: settings.list(&settings::INDEX_EXCLUDE),
                watch: lifetime == Lifetime::Server && settings.flag(&settings::INDEX_WATCH),
                user_ignore_file: moorline_tree::user_ignore_file(),
                clients: environment::client_folders(settings.flag(&settings::INDEX_CLIENTS)),
            },
            redact,
            allow_destructive: Box::new(move || {
                Settings::load(&settings_home)
                    .is_ok_and(|now| now.flag(&settings::ALLOW_DESTRUCTIVE))
            }),
            home,
        });
        let caller = Caller::local(Org::local());
        let mut session = Self { settings, service, caller, json: flags.json };
        if let Some(name) = flags.org.as_deref().filter(|name| *name != Org::local().as_str()) {
            session.caller.org = session.directory()?.organisation(name)?;
        }
        Ok(session)
    }

    /// The same, telling a person what is amiss in the settings.
    pub(crate) fn start_and_warn(flags: &Flags, lifetime: Lifetime) -> Result<Self> {
        let session = Self::start(flags, lifetime)?;
        session.settings.warnings().for_each(|warning| terminal::tell("warning", &warning));
        Ok(session)
    }

    /// The main store's organisations and tokens.
    pub(crate) fn directory(&self) -> Result<Directory> {
        Ok(Directory { store: self.call().memory()?.store, deadline: Deadline::none() })
    }

    /// A call that shows its progress on the terminal until it is dropped.
    pub(crate) fn call(&self) -> Call {
        let bar = ProgressBar::counting();
        let mut call = Call::new(Arc::clone(&self.service), self.caller.clone());
        call.progress = Arc::new(move |stage, done, total| bar.show(stage, done, total));
        call
    }

    /// Calls a tool as a person expects: after the model has arrived and the indexes have caught up.
    pub(crate) fn invoke(&self, tool: &str, arguments: Value) -> Reply {
        let call = self.call();
        let specs: Vec<_> = tools_behind(tool, &arguments)
            .filter_map(|name| Some(catalog::find(name).ok()?.spec))
            .collect();
        // A call that will be refused should not wait for a download first.
        let will_run = || tool == "m3_call" || call.execute(tool, arguments.clone(), true).is_ok();
        if specs.iter().any(|spec| spec.uses_model) && will_run() {
            self.service.options.embedder.start();
            // Whatever fails here fails again in the call itself, which reports it.
            if specs.iter().any(|spec| spec.name == "semantic_search") {
                let _ = call.refresh_documents();
            }
            if arguments["rerank"] == true || arguments["args"]["rerank"] == true {
                let _ = self.await_reranker();
            }
            let searches = specs.iter().any(|spec| spec.uses_model && spec.effect == Effect::Reads);
            if self.await_model().is_ok() && searches {
                let _ = embed_backlog(call.clone());
            }
        }
        call.invoke(tool, arguments)
    }

    /// The result of a tool, or its failure.
    pub(crate) fn run(&self, tool: &str, arguments: Value) -> Result<Value> {
        Ok(self.invoke(tool, arguments).into_result()?)
    }

    /// Prints a result: as it is under `--json`, and otherwise as `render` words it.
    pub(crate) fn show(&self, result: &Value, render: impl FnOnce(&Value) -> String) -> Result<()> {
        terminal::show(self.json, result, render)
    }

    /// Calls a tool and prints its result, which `render` reads as the tool's own type.
    pub(crate) fn present<T: DeserializeOwned>(
        &self,
        tool: &str,
        arguments: Value,
        render: impl FnOnce(&T) -> String,
    ) -> Result<T> {
        let result = self.run(tool, arguments)?;
        let typed = typed(&result)?;
        self.show(&result, |_| render(&typed))?;
        Ok(typed)
    }

    /// Waits for the reranking model, through its download if need be.
    pub(crate) fn await_reranker(&self) -> moorline_embed::Result<()> {
        let (bar, reranker) = (ProgressBar::bytes(), &self.service.options.reranker);
        reranker
            .fetch(|at| bar.show(&format!("Downloading {}", at.file), at.done, at.total))
            .map(drop)
    }

    /// Waits for the model, through its download if need be.
    pub(crate) fn await_model(&self) -> moorline_embed::Result<()> {
        let embedder = &self.service.options.embedder;
        if let Err(NotReady::Failed(error)) = embedder.model(Duration::ZERO) {
            return Err(error);
        }
        let bar = ProgressBar::bytes();
        embedder
            .fetch(|at| bar.show(&format!("Downloading {}", at.file), at.done, at.total))
            .map(drop)
    }
}

/// A result as its tool's own type. A team's server may have given it, so it comes as JSON.
pub(crate) fn typed<T: DeserializeOwned>(result: &Value) -> Result<T> {
    let unreadable = |error| Error::new(Code::Internal, format!("a result is unreadable: {error}"));
    Ok(T::deserialize(result).map_err(unreadable)?)
}

/// Outside a repository nothing on disk marks a project's top folder, so the store is asked.
/// One that cannot be read is reported by the call that needs it.
fn enclosing_project(
    checkout: Checkout,
    store: StoreLocation,
    org: Org,
    embedder: Embedder,
) -> Checkout {
    if checkout.is_repository() || !store.exists() {
        return checkout;
    }
    let (folder, (sender, answer)) = (checkout.root().to_owned(), mpsc::channel());
    let ask = move || {
        let deadline = Deadline::after(TIME_TO_FIND_PROJECT);
        store.open(embedder)?.db.read(&org, &deadline, |tx| enclosing_folder(tx, &folder))
    };
    let _ = std::thread::Builder::new().spawn(move || drop(sender.send(ask())));
    match answer.recv_timeout(TIME_TO_FIND_PROJECT) {
        Ok(Ok(Some(top))) => Checkout::at(top),
        _ => checkout,
    }
}

/// The tools that a call will really run.
fn tools_behind<'a>(tool: &'a str, arguments: &'a Value) -> impl Iterator<Item = &'a str> {
    let dispatched =
        std::iter::once(arguments).chain(arguments["batch"].as_array().into_iter().flatten());
    let dispatched = dispatched.filter(move |_| tool == "m3_call" && arguments["dry_run"] != true);
    std::iter::once(tool).chain(dispatched.filter_map(|call| call["tool"].as_str()))
}

fn embed_backlog(mut call: Call) -> moorline_tools::Result<bool> {
    call.deadline = call.deadline.within(TIME_FOR_BACKLOG);
    call.catch_up_texts()
}
