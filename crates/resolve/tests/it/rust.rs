use moorline_resolve::Relation;

use crate::project::Files;

const APPLIANCES: &str = "
=== src/home.rs
#[derive(Clone, Default)]
pub struct Oven { pub heat: u8 }
pub struct Fan(pub Oven);
impl Oven { pub fn new() -> Self { Self { heat: 0 } } pub fn start(&self) {} }
impl Fan { pub fn start(&self) {} }
=== src/lib.rs
mod home;
use home::*;
";

fn with_appliances(text: &str) -> Files {
    Files::parse(&[APPLIANCES, text].concat())
}

#[test]
fn types_flow_through_wrappers_iterators_and_patterns() {
    let files = with_appliances(
        "
use std::{collections::HashMap, sync::{Arc, Mutex}};
enum Either<L, R> { Left(L), Right { item: R } }
struct Pairs<K, V>(K, V);
impl<K, V> Iterator for Pairs<K, V> { type Item = (K, V); fn next(&mut self) -> Option<Self::Item> { None } }
struct Wrapper(Fan);
impl std::ops::Deref for Wrapper { type Target = Fan; fn deref(&self) -> &Self::Target { &self.0 } }
type Outcome<T> = Result<T, Fan>;
fn shadowed(x: Fan) { let x = x.0; x.start(); }
fn locked(x: Arc<Mutex<Vec<Oven>>>) { x.clone().lock().unwrap()[0].start(); }
fn mapped(x: HashMap<u8, Fan>) { x.values().map(|fan| &fan.0).for_each(|it| it.start()); }
async fn tried(x: impl Future<Output = Outcome<Oven>>) { x.await?.start(); }
fn failed(x: Outcome<Oven>) { if let Err(e) = x { e.start() } }
fn left(x: Either<Oven, Fan>) { match x { Either::Left(it) => it.start(), _ => {} } }
fn right(x: Either<Oven, Fan>) { let Either::Right { item } = x else { return }; item.start() }
fn looped(x: Pairs<Oven, Fan>) { for (_, it) in x { it.start() } }
fn filtered(x: Pairs<Oven, Fan>) { x.filter(|(_, it)| it.start()); }
fn derefed(x: Wrapper) { x.start() }
fn derived() { Oven::default().clone().start() }
fn pushed(x: Fan) { let mut all = Vec::new(); all.push(x); all[0].start() }
fn collected(x: &[Outcome<Fan>]) { let all = x.iter().collect::<Result<Vec<_>, _>>()?; all[0].start() }
fn closure<F>(make: F) where F: Fn() -> Fan { make().start() }
fn missing(x: Fan) { x.stop() }
",
    );
    files.assert_named(
        Relation::Calls,
        "shadowed -> Oven.start
         locked -> Oven.start
         mapped -> Oven.start
         tried -> Oven.start
         failed -> Fan.start
         left -> Oven.start
         right -> Fan.start
         looped -> Fan.start
         filtered -> Fan.start
         derefed -> Fan.start
         derived -> Oven.start
         pushed -> Fan.start
         collected -> Fan.start
         closure -> Fan.start",
    );
    assert_eq!(files.gaps(), ["make: dynamic", "x.stop: unknown_member"]);
}

#[test]
fn calls_inside_macros_are_found() {
    let files = with_appliances(
        r#"
macro_rules! twice { ($x:expr) => { $crate::helper($x) }; }
cfg_feature! { fn helper() {} }
fn plain(x: Fan) { assert_eq!(format!("{}", x.start()), vec![helper(); 2]); }
fn loose(x: Fan) { json!({ "a": x.0.start(), "b": [Oven::new()] }); info!(a = %helper(), "text"); }
fn typed() { for it in vec![Oven::new()] { it.start() } }
fn own() { twice!(1); }
mod ids { id_type!(CartId); impl CartId { fn check(self) {} } }
bitflags! { struct Flags: u8 { const READ = 1; } }
impl Flags { fn show(self) {} }
lazy_static! { static ref SPARE: Fan = Fan(x); }
fn declared(id: ids::CartId) { id.check(); Flags::READ.show(); SPARE.start() }
fn quoted() { quote! { helper() }; stringify!(helper()); }
"#,
    );
    files.assert_named(
        Relation::Calls,
        "twice -> helper
         plain -> Fan.start, helper
         loose -> Oven.start, Oven.new, helper
         typed -> Oven.new, Oven.start
         own -> twice
         declared -> ids.CartId.check, Flags.show, Fan.start",
    );
    assert_eq!(files.gaps(), [""; 0]);
}

#[test]
fn modules_and_workspaces() {
    let files = Files::parse(
        r#"
=== Cargo.toml
[workspace.dependencies]
shop-money = { path = "money" }
=== money/Cargo.toml
package = { name = "shop-money" }
=== money/src/lib.rs
mod parse;
#[path = "odd/place.rs"] pub mod tax;
pub use parse::parse;
pub mod inline { pub mod deep; }
pub fn root() {}
=== money/src/parse.rs
#[macro_export] macro_rules! euros { () => {} }
pub fn parse() { crate::root() }
=== money/src/odd/place.rs
pub fn vat() { super::root() }
=== money/src/inline/deep/mod.rs
pub fn go() { super::super::root() }
=== money/tests/it.rs
fn root() {}
fn by_name() { shop_money::root() }
fn by_crate() { crate::root() }
=== log/Cargo.toml
package = { name = "log" }
=== log/src/lib.rs
pub fn write() {}
=== app/Cargo.toml
package = { name = "app" }
[dependencies]
shop-money.workspace = true
log = "0.4"
journal = { package = "log", path = "../log" }
=== app/src/main.rs
use shop_money::{euros, parse as read, tax::{self}};
fn renamed() { read(); tax::vat(); ::shop_money::inline::deep::go(); euros!() }
fn registry() { log::write() }
fn aliased() { journal::write() }
mod tests { use super::*; fn sees() { aliased() } }
mod closed { fn blind() { aliased() } }
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "money/src/parse.rs::parse -> money/src/lib.rs::root
         money/src/odd/place.rs::vat -> money/src/lib.rs::root
         money/src/inline/deep/mod.rs::go -> money/src/lib.rs::root
         money/tests/it.rs::by_name -> money/src/lib.rs::root
         money/tests/it.rs::by_crate -> money/tests/it.rs::root
         app/src/main.rs::renamed -> money/src/parse.rs::parse
         app/src/main.rs::renamed -> money/src/parse.rs::euros
         app/src/main.rs::renamed -> money/src/odd/place.rs::vat
         app/src/main.rs::renamed -> money/src/inline/deep/mod.rs::go
         app/src/main.rs::aliased -> log/src/lib.rs::write
         app/src/main.rs::tests.sees -> app/src/main.rs::aliased",
    );
}

#[test]
fn traits_and_their_implementations() {
    let files = with_appliances(
        "
trait Named { fn name(&self); }
trait Device: Named { fn stop(&self); fn reset(&self) { self.name() } }
impl Named for Oven { fn name(&self) {} }
impl Device for Oven { fn stop(&self) {} }
impl Named for str { fn name(&self) {} }
trait ReadExt { fn skip_all(&self) {} }
impl<T: std::io::Read> ReadExt for T {}
#[cfg(unix)] fn open() {}
#[cfg(windows)] fn open() {}
impl From<Oven> for std::ffi::OsString { fn from(x: Oven) -> Self {} }
impl IntoFuture for Fan { type Output = Oven; }
fn converted(x: Oven) { std::ffi::OsString::from(x); }
fn not_ours() { std::ffi::OsString::from(\"a\"); }
async fn awaited(x: Fan) { x.await.start() }
fn concrete(x: Oven) { x.stop(); x.reset() }
fn dynamic(x: Box<dyn Device + Send>) { x.stop() }
fn bounded<T: Device>(x: &T) { x.name() }
fn foreign() { \"a\".name() }
fn blanket(x: std::fs::File) { x.skip_all(); open() }
fn qualified(x: Oven) { <Oven as Device>::stop(&x) }
fn unbound(x: Oven) { Device::stop(&x) }
",
    );
    files.assert_named(Relation::Inherits, "Device -> Named\nOven -> Named, Device");
    files.assert_named(
        Relation::Overrides,
        "Oven.name -> Named.name\nOven.stop -> Device.stop\nstr.name -> Named.name",
    );
    files.assert_named(
        Relation::Calls,
        "Device.reset -> Named.name
         concrete -> Oven.stop, Device.reset
         dynamic -> Device.stop
         bounded -> Named.name
         foreign -> str.name
         converted -> OsString.from?
         awaited -> Oven.start
         blanket -> ReadExt.skip_all?, open?, open?
         qualified -> Oven.stop
         unbound -> Oven.stop",
    );
}

#[test]
fn constants_fields_and_variants_are_read_and_written() {
    let files = with_appliances(
        "
const LIMIT: u8 = 9;
enum Mode { Fast(u8), Slow }
fn heat(x: &mut Oven) { x.heat += LIMIT; }
fn pick(mode: Mode) { if let Mode::Fast(_) = mode {} }
fn apart(Oven { heat }: Oven) {}
",
    );
    files.assert_named(Relation::Writes, "heat -> Oven.heat\nOven.new -> Oven.heat");
    files.assert_named(
        Relation::Reads,
        "heat -> Oven.heat, LIMIT\npick -> Mode.Fast\napart -> Oven.heat",
    );
}

#[test]
fn topics_variables_and_settings() {
    let files = Files::parse(
        r#"
=== Cargo.toml
[dependencies]
rdkafka = "0"
lapin = "2"
redis = "0"
async-nats = "0"
config = "0"
=== config/default.toml
db.host = "a"
=== src/main.rs
use rdkafka::{consumer::StreamConsumer, producer::FutureRecord};
use std::env;
const ORDERS: &str = "orders";
struct Options { #[arg(long, env = "PORT")] port: u16, #[arg(env)] log_level: u8 }
fn settings(c: &config::Config) { env::var("HOME"); option_env!("BUILD"); c.get::<String>("db.host"); }
fn kafka(c: StreamConsumer) { FutureRecord::to(ORDERS); c.subscribe(&[ORDERS, "b"]); }
fn rabbit(c: lapin::Channel) { c.basic_publish("", "jobs", x); c.basic_consume("jobs", "tag"); }
fn cache(c: redis::Client) { c.get_connection()?.publish("news", "body"); }
async fn bus() { let c = async_nats::connect("").await?; c.publish("ping".to_string(), x); c.subscribe("pong".into()); }
"#,
    );
    files.assert_named(
        Relation::ReadsEnv,
        "Options.port -> $PORT\nOptions.log_level -> $LOG_LEVEL\nsettings -> $HOME, $BUILD",
    );
    files.assert_named(Relation::ReadsConfigKey, "settings -> db.host");
    files.assert_named(
        Relation::PublishesTo,
        "kafka -> #orders\nrabbit -> #jobs\ncache -> #news\nbus -> #ping",
    );
    files.assert_named(
        Relation::SubscribesTo,
        "kafka -> #orders, #b\nrabbit -> #jobs\nbus -> #pong",
    );
}

#[test]
fn routes_call_their_handlers() {
    let files = Files::parse(
        r#"=== src/main.rs
#[get("/rocket/<id>")] fn attribute() {}
#[route("/both", method = "GET", method = "HEAD")] fn both() {}
fn list() {}
fn add() {}
fn axum() { Router::new().route("/a", get(list).post(add)).nest("/v1", Router::new().route("/b", routing::put(add))); }
fn actix() { web::scope("/api").route("/c", web::get().to(list)).service(web::resource("/d").route(web::delete().to(add))); }
"#,
    );
    files.assert_named(
        Relation::Calls,
        "GET /rocket/<id> -> attribute
         GET /both -> both
         HEAD /both -> both
         GET /a -> list
         POST /a -> add
         PUT /v1/b -> add
         GET /api/c -> list
         DELETE /api/d -> add",
    );
}
