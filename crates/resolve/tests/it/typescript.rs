use moorline_resolve::Relation;

use crate::project::Files;

#[test]
fn imports_follow_barrels_tsconfig_paths_and_workspaces() {
    let files = Files::parse(
        r##"
=== tsconfig.base.json
{ // shared
  "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["apps/web/src/*"],}}}
=== apps/web/tsconfig.json
{"extends": "../../tsconfig.base"}
=== apps/web/package.json
{"name": "web", "imports": {"#log": "./src/log.js"}}
=== apps/web/src/log.ts
export default function log() {}
=== apps/web/src/util/index.ts
export * from "./text.js";
export { pad as padded } from "./text";
export * as text from "./text";
=== apps/web/src/util/text.ts
export const trim = () => {};
export function pad() {}
function hidden() {}
=== packages/money/package.json
{"name": "@shop/money", "exports": {".": {"types": "./dist/index.d.ts", "import": "./dist/index.js"}, "./*": "./dist/*.js"}}
=== packages/money/src/index.ts
export function round() {}
=== packages/money/src/tax.ts
export function vat() {}
=== apps/web/src/main.ts
import write from "#log";
import { trim, padded, text, hidden } from "@/util";
import * as money from "@shop/money";
import { vat } from "@shop/money/tax";
import { outside } from "lodash";
function private_import() { write(); }
function barrel() { trim(); padded(); hidden(); }
function namespace() { text.pad(); }
function workspace() { money.round(); vat(); outside(); }
async function lazy() { (await import("./log")).default(); }
"##,
    );
    files.assert_edges(
        Relation::Calls,
        "apps/web/src/main.ts::private_import -> apps/web/src/log.ts::log
         apps/web/src/main.ts::barrel -> apps/web/src/util/text.ts::trim
         apps/web/src/main.ts::barrel -> apps/web/src/util/text.ts::pad
         apps/web/src/main.ts::namespace -> apps/web/src/util/text.ts::pad
         apps/web/src/main.ts::workspace -> packages/money/src/index.ts::round
         apps/web/src/main.ts::workspace -> packages/money/src/tax.ts::vat
         apps/web/src/main.ts::lazy -> apps/web/src/log.ts::log",
    );
    assert_eq!(files.gaps(), ["hidden: unknown_name"]);
}

#[test]
fn commonjs_exports_and_prototypes_are_followed() {
    let files = Files::parse(
        r#"
=== layer.js
module.exports = Layer;
function Layer() { this.reset(); }
Layer.prototype.reset = function () {};
Layer.create = function () {};
=== route.js
const Layer = require("./layer");
function Route() {}
Route.prototype.reset = function () {};
require("util").inherits(Route, Layer);
=== app.js
var app = exports = module.exports = {};
app.init = function () { this.listen(); };
app.listen = function () {};
=== util.js
exports.one = () => exports.two();
module.exports.two = function () {};
=== table.js
function three() {}
module.exports = { three, four() {} };
=== main.js
const Layer = require("./layer"), app = require("./app");
const { one } = require("./util");
const { three, four: last } = require("./table");
/** @param {Layer} layer */
function documented(layer) { layer.reset(); }
function run() { new Layer().reset(); Layer.create(); app.init(); one(); three(); last(); }
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "layer.js::Layer -> layer.js::Layer.reset
         app.js::app.init -> app.js::app.listen
         util.js::one -> util.js::two
         main.js::documented -> layer.js::Layer.reset
         main.js::run -> layer.js::Layer
         main.js::run -> layer.js::Layer.reset
         main.js::run -> layer.js::Layer.create
         main.js::run -> app.js::app.init
         main.js::run -> util.js::one
         main.js::run -> table.js::three
         main.js::run -> table.js::four",
    );
    files.assert_edges(Relation::Inherits, "route.js::Route -> layer.js::Layer");
    files.assert_edges(Relation::Overrides, "route.js::Route.reset -> layer.js::Layer.reset");
}

#[test]
fn receivers_are_typed_through_generics_promises_and_callbacks() {
    let files = Files::parse(
        r#"
=== a.tsx
interface Starts { start(): void }
class Oven implements Starts { start() {} }
class Fan { start() {} }
class Store<T> { constructor(private item: T) {} get(): T { return this.item; } }
declare function pick(kind: "oven"): Oven;
declare function pick(kind: "fan"): Fan;
function by_interface(it: Starts) { it.start(); }
function callback(ovens: Map<string, Oven[]>) { ovens.get("a")?.forEach((oven) => oven.start()); }
async function awaited(load: Promise<{ fan: Fan }>) { const { fan } = await load; fan.start(); }
function inferred_argument(fan: Fan) { new Store(fan).get().start(); }
function overloaded() { pick("fan").start(); }
function tested(x: unknown) { if (x instanceof Oven) x.start(); }
function either(x: Oven | Fan) { x.start(); }
function shadowed(oven: Oven) { { const oven = other(); oven.start(); } }
const Row = memo(() => <li />);
const List = () => <ul><Row /></ul>;
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "a.tsx::by_interface -> a.tsx::Starts.start
         a.tsx::callback -> a.tsx::Oven.start
         a.tsx::awaited -> a.tsx::Fan.start
         a.tsx::inferred_argument -> a.tsx::Store.constructor
         a.tsx::inferred_argument -> a.tsx::Store.get
         a.tsx::inferred_argument -> a.tsx::Fan.start
         a.tsx::overloaded -> a.tsx::pick
         a.tsx::overloaded -> a.tsx::Fan.start
         a.tsx::tested -> a.tsx::Oven.start
         a.tsx::either -> a.tsx::Oven.start?
         a.tsx::either -> a.tsx::Fan.start?
         a.tsx::List -> a.tsx::Row",
    );
    files.assert_edges(Relation::Overrides, "a.tsx::Oven.start -> a.tsx::Starts.start");
}

#[test]
fn fields_and_variables_are_read_and_written() {
    let files = Files::parse(
        "
=== a.ts
export let total = 0;
export enum Size { Small }
export class Cart { count = 0; add() { this.count++; total = 1; } }
=== b.ts
import { total, Cart, Size } from './a';
function show(cart: Cart) { let count = 1; count = 2; return [cart.count, total, Size.Small]; }
",
    );
    files.assert_edges(
        Relation::Writes,
        "a.ts::Cart.add -> a.ts::Cart.count\na.ts::Cart.add -> a.ts::total",
    );
    files.assert_edges(
        Relation::Reads,
        "a.ts::Cart.add -> a.ts::Cart.count
         b.ts::show -> a.ts::Cart.count
         b.ts::show -> a.ts::total
         b.ts::show -> a.ts::Size.Small",
    );
    files.assert_edges(Relation::UsesType, "b.ts::show -> a.ts::Cart\nb.ts::show -> a.ts::Size");
}

#[test]
fn variables_keys_and_topics_are_found() {
    let files = Files::parse(
        r#"
=== config/default.yaml
db: {port: 1}
=== limits.json
{"max": 3}
=== a.ts
import config from "config";
import { EventEmitter } from "node:events";
import { Kafka } from "kafkajs";
import limits from "./limits.json";
enum Topic { Orders = "orders" }
function variables() { const { A } = process.env; return [process.env.B, process.env["C"], import.meta.env.D]; }
function keys() { return [config.get("db.port"), limits.max]; }
function send() { new Kafka({}).producer().send({ topic: Topic.Orders, messages: [] }); }
function listen(kafka: Kafka) { kafka.consumer({}).subscribe({ topics: ["orders", "refunds"] }); }
class Bus extends EventEmitter { fire() { this.emit("ready"); } }
function wait(bus: Bus) { bus.once("ready", () => {}); }
"#,
    );
    files.assert_edges(Relation::ReadsEnv, "a.ts::variables -> $A\na.ts::variables -> $B\na.ts::variables -> $C\na.ts::variables -> $D");
    files.assert_edges(
        Relation::ReadsConfigKey,
        "a.ts::keys -> config/default.yaml::db.port\na.ts::keys -> limits.json::max",
    );
    files.assert_edges(Relation::PublishesTo, "a.ts::send -> #orders\na.ts::Bus.fire -> #ready");
    files.assert_edges(
        Relation::SubscribesTo,
        "a.ts::listen -> #orders\na.ts::listen -> #refunds\na.ts::wait -> #ready",
    );
}

#[test]
fn routes_call_their_handlers_and_services_are_injected() {
    let files = Files::parse(
        r#"
=== nest.ts
import { Controller, Get, Inject } from "@nestjs/common";
export const CLOCK = Symbol();
export class Carts { find() {} }
@Controller("carts")
export class CartController {
  constructor(private readonly carts: Carts, @Inject(CLOCK) clock: Date) {}
  @Get(":id")
  read() { this.carts.find(); }
  @EventPattern("paid")
  paid() {}
}
class Plain { constructor(carts: Carts) {} }
=== angular.ts
import { inject } from "@angular/core";
import { Carts } from "./nest";
class Page { carts = inject(Carts); load() { this.carts.find(); } }
=== express.js
const router = require("express").Router();
function list() {}
router.get("/items", list);
router.route("/items/:id").put((request) => list());
axios.get("/items", list);
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "nest.ts::GET /carts/:id -> nest.ts::CartController.read
         nest.ts::CartController.read -> nest.ts::Carts.find
         angular.ts::Page.load -> nest.ts::Carts.find
         express.js::GET /items -> express.js::list
         express.js::PUT /items/:id -> express.js::list",
    );
    files.assert_edges(
        Relation::Injects,
        "nest.ts::CartController -> nest.ts::Carts
         nest.ts::CartController -> nest.ts::CLOCK
         angular.ts::Page -> nest.ts::Carts",
    );
    files.assert_edges(Relation::SubscribesTo, "nest.ts::CartController.paid -> #paid");
}

#[test]
fn members_are_found_wherever_in_the_file_they_are_set() {
    let files = Files::parse(
        r#"
=== a.js
import { useMemo } from "react";
Late.prototype.go = function () {};
function Late() {}
const kLate = Symbol();
class Form {
  constructor() { this.send = this.send.bind(this); this[kLate] = new Late(); }
  send() { this[kLate].go(); }
}
const api = { users: { list() {} }, carts: { list() {} } };
function nested() { api.carts.list(); }
function guarded(x) { if (!(x instanceof Form)) return; x.send(); }
async function both(p) { const [, late] = await Promise.all([p, new Late()]); late.go(); }
function hooked() { useMemo(() => api.users, []).list(); }
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "a.js::Form.constructor -> a.js::Late
         a.js::Form.send -> a.js::Late.go
         a.js::nested -> a.js::api.carts.list
         a.js::guarded -> a.js::Form.send
         a.js::both -> a.js::Late
         a.js::both -> a.js::Late.go
         a.js::hooked -> a.js::api.users.list",
    );
}
