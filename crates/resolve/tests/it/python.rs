use moorline_resolve::{Reason, Relation, Resolver};

use crate::project::Files;

#[test]
fn imports_follow_aliases_re_exports_wildcards_and_roots() {
    let files = Files::parse(
        r#"
=== api/pyproject.toml
=== api/src/shop/__init__.py
from .price import net as net_price
from .tax import *
from . import stock
from shop.stock import count
count()
=== api/src/shop/price.py
def net(): ...
=== api/src/shop/tax.py
__all__ = ["vat"]
def vat(): ...
def unlisted(): ...
=== api/src/shop/stock.py
def count(): ...
=== api/src/shop/json.py
def dumps(): ...
=== api/src/shop/deep/cart.py
import json
from ..price import net
def total():
    net(); json.dumps({})
=== worker/jobs/run.py
import shop.price as p, shop.stock
from shop import net_price, vat, unlisted
def aliased(): p.net()
def dotted(): shop.stock.count()
def re_exported(): net_price()
def starred(): vat(); unlisted()
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "api/src/shop/__init__.py -> api/src/shop/stock.py::count
         api/src/shop/deep/cart.py::total -> api/src/shop/price.py::net
         worker/jobs/run.py::aliased -> api/src/shop/price.py::net
         worker/jobs/run.py::dotted -> api/src/shop/stock.py::count
         worker/jobs/run.py::re_exported -> api/src/shop/price.py::net
         worker/jobs/run.py::starred -> api/src/shop/tax.py::vat",
    );
    assert_eq!(files.gaps(), ["unlisted: unknown_name"]);
}

#[test]
fn inner_names_hide_outer_ones() {
    let files = Files::parse(
        "
=== a.py
def f(): ...
def parameter(f): f()
def assigned_later():
    f()
    f = make()
def comprehension(items): [f() for f in items]
def after_comprehension(items):
    [f for f in items]
    f()
def nested():
    def f(): ...
    return lambda: f()
class C:
    def f(self): ...
    def method(self): f()
",
    );
    files.assert_edges(
        Relation::Calls,
        "a.py::after_comprehension -> a.py::f
         a.py::nested -> a.py::nested.f
         a.py::C.method -> a.py::f",
    );
}

#[test]
fn receivers_are_typed_by_declarations_constructors_fields_and_results() {
    let files = Files::parse(
        r#"
=== parts.py
class Oven:
    def __init__(self): ...
    def start(self): ...
    def __enter__(self) -> "Oven": ...
class Fan:
    def start(self): ...
=== kitchen.py
from typing import Generic, Optional, TypeVar
from parts import Fan, Oven
T = TypeVar("T")
class Box(Generic[T]):
    def get(self) -> T: ...
def undeclared(): return Fan()
class Kitchen:
    def __init__(self, oven: Optional[Oven]): self.oven = oven
    @property
    def spare(self) -> "Oven | None": ...
    def field(self): self.oven.start()
    def getter(self): self.spare.start()
def reassigned():
    x = Oven()
    x = Fan()
    x.start()
def items(ovens: dict[str, list[Oven]]):
    for _, row in ovens.items(): row[0].start()
def generic(box: Box[Fan]): box.get().start()
def managed(oven: Oven):
    with oven as o: o.start()
def tested(x):
    if isinstance(x, Fan): x.start()
def inferred(): undeclared().start()
def unknown(x): x.start(); print(len(x)); "a".upper()
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "kitchen.py::undeclared -> parts.py::Fan
         kitchen.py::Kitchen.field -> parts.py::Oven.start
         kitchen.py::Kitchen.getter -> parts.py::Oven.start
         kitchen.py::reassigned -> parts.py::Oven.__init__
         kitchen.py::reassigned -> parts.py::Fan
         kitchen.py::reassigned -> parts.py::Fan.start
         kitchen.py::items -> parts.py::Oven.start
         kitchen.py::generic -> kitchen.py::Box.get
         kitchen.py::generic -> parts.py::Fan.start
         kitchen.py::managed -> parts.py::Oven.start
         kitchen.py::tested -> parts.py::Fan.start
         kitchen.py::inferred -> kitchen.py::undeclared
         kitchen.py::inferred -> parts.py::Fan.start?",
    );
    assert_eq!(files.gaps(), ["x.start: unknown_receiver"]);
}

#[test]
fn inheritance_follows_the_method_resolution_order() {
    let files = Files::parse(
        "
=== base.py
class Base:
    def __init__(self): ...
    def save(self): ...
    @classmethod
    def make(cls): return cls()
class Left(Base): ...
class Right(Base):
    def save(self): super().save()
=== both.py
from base import Left, Right
class Both(Left, Right):
    def run(self): self.save()
def made(): Both.make().run()
",
    );
    files.assert_edges(
        Relation::Calls,
        "base.py::Base.make -> base.py::Base.__init__
         base.py::Right.save -> base.py::Base.save
         both.py::Both.run -> base.py::Right.save
         both.py::made -> base.py::Base.make
         both.py::made -> both.py::Both.run?",
    );
    files.assert_edges(Relation::Overrides, "base.py::Right.save -> base.py::Base.save");
    files.assert_edges(
        Relation::Inherits,
        "base.py::Left -> base.py::Base
         base.py::Right -> base.py::Base
         both.py::Both -> base.py::Left
         both.py::Both -> base.py::Right",
    );
}

#[test]
fn declarations_are_read_written_and_named_as_types() {
    let files = Files::parse(
        "
=== state.py
LIMIT = 3
count = 0
class Cart:
    def __init__(self): self.size = 0
    def grow(self): self.size += 1
def bump():
    global count
    count = 1
def local():
    count = 2
    return count
=== use.py
import state
from state import LIMIT, Cart
def check(cart: Cart): return cart.size < LIMIT
def reset(): state.count = 0
",
    );
    files.assert_edges(
        Relation::Reads,
        "state.py::Cart.grow -> state.py::Cart.size
         use.py::check -> state.py::Cart.size
         use.py::check -> state.py::LIMIT",
    );
    files.assert_edges(
        Relation::Writes,
        "state.py::Cart.__init__ -> state.py::Cart.size
         state.py::Cart.grow -> state.py::Cart.size
         state.py::bump -> state.py::count
         use.py::reset -> state.py::count",
    );
    files.assert_edges(Relation::UsesType, "use.py::check -> state.py::Cart");
}

#[test]
fn variables_keys_and_topics_are_found_through_constants() {
    let files = Files::parse(
        r#"
=== conf/s.json
{"db": {"host": "h", "port": 1}}
=== names.py
ORDERS = "orders"
=== app.py
import json, os, pika, redis
from os import environ as env
from kafka import KafkaConsumer, KafkaProducer
from names import ORDERS
def variables(other): return os.getenv("A"), env["B"], os.environ.get("C", "x"), other.get("D")
def load():
    with open("conf/s.json") as file: settings = json.load(file)
    return settings["db"].get("host")
def send(): KafkaProducer().send(ORDERS, b"")
def passed_in(producer): producer.send("refunds", b"")
def listen(): KafkaConsumer(ORDERS, "refunds", group_id="g")
def rabbit(): pika.BlockingConnection().channel().basic_publish(exchange="", routing_key="mail", body="x")
def cache(): redis.Redis().pubsub().subscribe("evict")
=== other.py
def socket(connection): connection.send("hello")
"#,
    );
    files.assert_edges(
        Relation::ReadsEnv,
        "app.py::variables -> $A\napp.py::variables -> $B\napp.py::variables -> $C",
    );
    files.assert_edges(
        Relation::ReadsConfigKey,
        "app.py::load -> conf/s.json::db\napp.py::load -> conf/s.json::db.host",
    );
    files.assert_edges(
        Relation::PublishesTo,
        "app.py::send -> #orders\napp.py::passed_in -> #refunds?\napp.py::rabbit -> #mail",
    );
    files.assert_edges(
        Relation::SubscribesTo,
        "app.py::listen -> #orders\napp.py::listen -> #refunds\napp.py::cache -> #evict",
    );
}

#[test]
fn routes_call_their_handlers_and_providers_are_injected() {
    let files = Files::parse(
        r#"
=== deps.py
from typing import Annotated
from fastapi import Depends
class Paging: ...
def session(): ...
Session = Annotated[object, Depends(session)]
=== api.py
from fastapi import APIRouter, Depends
from deps import Paging, Session, session
router = APIRouter(prefix="/carts")
@router.get("/{id}")
def read(db=Depends(session), paging: Paging = Depends()): ...
@router.api_route("", methods=["POST", "PUT"])
def write(db: Session): ...
=== urls.py
from django.urls import path
import api
urlpatterns = [path("old/<int:id>/", api.read)]
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "api.py::GET /carts/{id} -> api.py::read
         api.py::POST /carts -> api.py::write
         api.py::PUT /carts -> api.py::write
         urls.py::ANY /old/<int:id>/ -> api.py::read",
    );
    files.assert_edges(
        Relation::Injects,
        "api.py::read -> deps.py::session
         api.py::read -> deps.py::Paging
         api.py::write -> deps.py::session
         deps.py::Session -> deps.py::session",
    );
}

#[test]
fn a_test_gets_the_nearest_fixture() {
    let files = Files::parse(
        "
=== tests/conftest.py
import pytest
class Client:
    def get(self): ...
@pytest.fixture
def client(): yield Client()
=== tests/unit/test_it.py
def test_get(client): client.get()
",
    );
    files.assert_edges(
        Relation::Calls,
        "tests/conftest.py::client -> tests/conftest.py::Client
         tests/unit/test_it.py::test_get -> tests/conftest.py::Client.get?",
    );
}

#[test]
fn types_are_learnt_from_tests_containers_and_models() {
    let files = Files::parse(
        "
=== a.py
from django.db import models
class Item(models.Model):
    def net(self): ...
class Line(models.Model):
    item = models.ForeignKey(Item)
def guarded(x):
    if not isinstance(x, Item): return
    x.net()
def matched(x):
    match x:
        case Item(): x.net()
def captured(x):
    match x:
        case [Item() as item]: item.net()
def appended(item: Item):
    items = []
    items.append(item)
    items[0].net()
def queried(): Line.objects.filter(a=1).first().item.net()
",
    );
    files.assert_edges(
        Relation::Calls,
        "a.py::guarded -> a.py::Item.net
         a.py::matched -> a.py::Item.net
         a.py::captured -> a.py::Item.net
         a.py::appended -> a.py::Item.net?
         a.py::queried -> a.py::Item.net",
    );
}

#[test]
fn a_use_of_a_variable_does_not_rest_on_its_value() {
    let files = Files::parse(
        r#"
=== a.py
import os
from pydantic_settings import BaseSettings
def guess(): return unknown
TABLE = guess()
def store(): TABLE["k"] = "A" in os.environ
class Settings(BaseSettings):
    model_config = dict(env_prefix="app_")
    port: int
"#,
    );
    files.assert_edges(Relation::Writes, "a.py::store -> a.py::TABLE");
    files.assert_edges(Relation::ReadsEnv, "a.py::store -> $A\na.py::Settings -> $APP_PORT");
}

#[test]
fn a_function_that_is_passed_on_has_a_possible_caller_and_no_edge() {
    let project = Files::parse(
        "=== a.py\nfrom b import work as job\nstart = lambda: print(job, job.__name__)\njob.delay()\n=== b.py\ndef work(): ...",
    );
    let files = project.list();
    let resolution = Resolver::new(&files, &project).resolve(files.id("a.py").unwrap());
    let unresolved: Vec<_> =
        resolution.unresolved.iter().map(|it| (&*it.name, it.reason)).collect();
    assert_eq!((resolution.edges.len(), unresolved), (0, vec![("work", Reason::Passed); 2]));
}

#[test]
fn an_enum_member_has_its_methods_and_its_value() {
    let files = Files::parse(
        r#"
=== a.py
import enum, redis
class Topic(str, enum.Enum):
    PAID = "paid"
    def label(self): ...
def send(): redis.Redis().publish(Topic.PAID.value, Topic.PAID.label())
"#,
    );
    files.assert_edges(Relation::Calls, "a.py::send -> a.py::Topic.label");
    files.assert_edges(Relation::PublishesTo, "a.py::send -> #paid");
}
