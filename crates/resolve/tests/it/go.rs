use moorline_resolve::Relation;

use crate::project::Files;

const DEPOT: &str = "
=== go.mod
module example.com/shop // the shop
=== depot/shelf.go
package depot
type Shelf struct{ Count int }
type Truck struct{}
func Open() (*Shelf, *Truck, error) { return nil, nil, nil }
=== depot/load.go
package depot
func (s *Shelf) Load() {}
func (t Truck) Load() {}
";

fn with_depot(text: &str) -> Files {
    Files::parse(&[DEPOT, text].concat())
}

#[test]
fn a_field_typed_in_another_package_links_and_an_unknown_receiver_is_a_gap() {
    let files = with_depot(
        r#"=== api/server.go
package api
import "example.com/shop/depot"
type Server struct{ shelf *depot.Shelf }
func (s *Server) Serve() { s.shelf.Load(); generated().Load() }"#,
    );
    files.assert_named(Relation::Calls, "Server.Serve -> Shelf.Load");
    assert_eq!(files.gaps(), ["generated().Load: unknown_receiver", "generated: unknown_name"]);
}

#[test]
fn types_flow_through_results_collections_embedding_and_generics() {
    let files = with_depot(
        r#"=== main.go
package main
import d "example.com/shop/depot"
type Fleet []d.Truck
type Store struct{ *d.Shelf }
type Box[T any] struct{ item T }
type Maker func() d.Truck
type Same = d.Shelf
func (b *Box[E]) Get() E { return b.item }
func First[T any](all []T) T { return all[0] }
func second() { _, t, _ := d.Open(); t.Load() }
func ranged(all Fleet) { for _, t := range all { t.Load() } }
func keyed(all map[string][]*d.Shelf) { if s, ok := all["a"]; ok { s[0].Load() } }
func received(c chan d.Truck) { (<-c).Load() }
func embedded(s Store) { s.Load() }
func generic(b Box[d.Truck]) { b.Get().Load() }
func inferred(all []d.Shelf) { First(all).Load() }
func explicit() { First[d.Truck](nil).Load() }
func switched(x any) { switch v := x.(type) { case d.Truck: v.Load() } }
func made() { s := new(Same); go func() { s.Load() }() }
func converted(x any) { Fleet(nil)[0].Load(); _ = len(string("a")) }
func value(m Maker) { m().Load() }
func shadowed(d d.Truck, second func()) { d.Load(); second() }"#,
    );
    files.assert_named(
        Relation::Calls,
        "second -> Open, Truck.Load
         ranged -> Truck.Load
         keyed -> Shelf.Load
         received -> Truck.Load
         embedded -> Shelf.Load
         generic -> Box.Get, Truck.Load
         inferred -> First, Shelf.Load
         explicit -> First, Truck.Load
         switched -> Truck.Load
         made -> Shelf.Load
         converted -> Truck.Load
         value -> Truck.Load
         shadowed -> Truck.Load",
    );
    assert_eq!(files.gaps(), ["m: dynamic", "second: dynamic"]);
}

#[test]
fn modules_package_names_tests_and_platforms() {
    let files = Files::parse(
        r#"
=== app/go.mod
module example.com/app/v2
replace old.example.com/lib v1.0.0 => ../forked
=== forked/fork.go
package lib
func Forked() {}
=== tools/go.mod
module "example.com/tools"
=== tools/go-text/text.go
package words
func Split() { open() }
=== tools/go-text/gen.go
package main
func open() {}
=== tools/go-text/open_unix.go
package words
func open() {}
=== tools/go-text/open_windows.go
package words
func open() {}
=== tools/go-text/export_test.go
package words
import . "gopkg.in/check.v1"
func Hidden() {}
=== tools/go-text/text_test.go
package words_test
import words "example.com/tools/go-text"
func TestSplit() { words.Hidden(); words.Split() }
=== app/errors/errors.go
package errors
func New() {}
=== app/main.go
package main
import ("errors"; "example.com/tools/go-text"; . "old.example.com/lib"; own "example.com/app/v2/errors")
func named() { words.Split() }
func dotted() { Forked() }
func standard() { errors.New() }
func aliased() { own.New() }
"#,
    );
    files.assert_edges(
        Relation::Calls,
        "tools/go-text/text.go::Split -> tools/go-text/open_unix.go::open?
         tools/go-text/text.go::Split -> tools/go-text/open_windows.go::open?
         tools/go-text/text_test.go::TestSplit -> tools/go-text/export_test.go::Hidden
         tools/go-text/text_test.go::TestSplit -> tools/go-text/text.go::Split
         app/main.go::named -> tools/go-text/text.go::Split
         app/main.go::dotted -> forked/fork.go::Forked
         app/main.go::aliased -> app/errors/errors.go::New",
    );
}

#[test]
fn a_type_implements_the_interfaces_whose_methods_it_has() {
    let files = with_depot(
        r#"=== port/port.go
package port
import "example.com/shop/depot"
type Loader interface{ Load() }
type Weigher interface{ Load(kilos int) }
type Both interface{ Loader; Unload() }
type Crane struct{ depot.Truck }
func (Crane) Unload() {}
func use(b Both) { b.Load() }"#,
    );
    files.assert_named(
        Relation::Inherits,
        "Shelf -> Loader?\nTruck -> Loader?\nBoth -> Loader\nCrane -> Truck, Loader?, Both?",
    );
    let mut overrides = files.edges(Relation::Overrides);
    overrides.dedup();
    assert_eq!(
        overrides,
        [
            "depot/load.go::Shelf.Load -> port/port.go::Loader.Load?",
            "depot/load.go::Truck.Load -> port/port.go::Loader.Load?",
            "port/port.go::Crane.Unload -> port/port.go::Both.Unload?",
        ]
    );
    files.assert_named(Relation::Calls, "use -> Loader.Load");
}

#[test]
fn variables_and_fields_are_read_and_written() {
    let files = with_depot(
        r#"=== main.go
package main
import "example.com/shop/depot"
const (Low = iota; High)
var cache = map[int]int{}
func fill(s *depot.Shelf) { s.Count++; cache[High] = 1 }
func build() []depot.Shelf { cache := 1; return []depot.Shelf{{Count: cache}} }"#,
    );
    files.assert_named(Relation::Reads, "fill -> Shelf.Count, cache, High");
    files.assert_named(Relation::Writes, "fill -> Shelf.Count, cache\nbuild -> Shelf.Count");
    files.assert_named(
        Relation::UsesType,
        "fill -> Shelf\nbuild -> Shelf\nOpen -> Shelf, Truck\nShelf.Load -> Shelf\nTruck.Load -> Truck",
    );
}

#[test]
fn topics_variables_and_settings() {
    let files = Files::parse(
        r#"
=== config.yaml
db: {host: a}
=== topics.go
package main
const orders = "orders"
=== main.go
package main
import (
  "os"
  "github.com/IBM/sarama"
  "github.com/nats-io/nats.go"
  amqp "github.com/rabbitmq/amqp091-go"
  "github.com/redis/go-redis/v9"
  "github.com/segmentio/kafka-go"
  "github.com/spf13/viper"
)
type Settings struct { Port int `json:"port" env:"PORT,required"` }
func settings(name string) { os.Getenv("HOME"); os.Getenv(orders + name); viper.GetString("db.host") }
func produce() { _ = &sarama.ProducerMessage{Topic: orders}; _ = kafka.Writer{Topic: "audit"} }
func consume(g sarama.ConsumerGroup) { g.Consume(ctx, []string{orders, "b"}, nil); kafka.NewReader(kafka.ReaderConfig{Topic: "audit"}) }
func rabbit(ch *amqp.Channel) {
  q, _ := ch.QueueDeclare("jobs", false)
  ch.PublishWithContext(ctx, "", q.Name, false)
  ch.Consume(q.Name, "consumer")
}
func cache() { r := redis.NewClient(nil); r.Publish(ctx, "news", "body"); r.Subscribe(ctx, "x", "y") }
func bus() { nc, _ := nats.Connect(""); nc.Publish("ping", nil); nc.QueueSubscribe("pong", "workers", nil) }
"#,
    );
    files.assert_named(Relation::ReadsEnv, "Settings.Port -> $PORT\nsettings -> $HOME");
    files.assert_named(Relation::ReadsConfigKey, "settings -> db.host");
    files.assert_named(
        Relation::PublishesTo,
        "produce -> #orders, #audit\nrabbit -> #jobs\ncache -> #news\nbus -> #ping",
    );
    files.assert_named(
        Relation::SubscribesTo,
        "consume -> #orders, #b, #audit\nrabbit -> #jobs\ncache -> #x, #y\nbus -> #pong",
    );
}

#[test]
fn routes_call_their_handlers() {
    let files = Files::parse(
        r#"
=== handlers.go
package main
type API struct{}
func (a *API) list() {}
func ping() {}
func auth() {}
=== std.go
package main
import "net/http"
func std(a *API, mux *http.ServeMux) {
  mux.HandleFunc("GET /carts/{id}", a.list)
  http.Handle("/ping", http.HandlerFunc(ping))
  http.Post("/not/a/route", "text/plain", ping)
}
=== gin.go
package main
import "github.com/gin-gonic/gin"
func gins(r *gin.Engine) { v1 := r.Group("/v1"); admin := v1.Group("admin"); admin.POST("/ping", auth, ping) }
=== echo.go
package main
import "github.com/labstack/echo/v4"
func echoes(e *echo.Echo) { e.PUT("/echo", ping, auth) }
=== chi.go
package main
import "github.com/go-chi/chi/v5"
func chis(r chi.Router) { r.Route("/chi", func(r chi.Router) { r.Delete("/{id}", ping) }) }
=== mux.go
package main
import "github.com/gorilla/mux"
func muxes(r *mux.Router) { s := r.PathPrefix("/mux").Subrouter(); s.HandleFunc("/a", ping).Methods("GET", http.MethodHead) }
"#,
    );
    files.assert_named(
        Relation::Calls,
        "GET /carts/{id} -> API.list
         ANY /ping -> ping
         POST /v1/admin/ping -> ping
         PUT /echo -> ping
         DELETE /chi/{id} -> ping
         GET /mux/a -> ping
         HEAD /mux/a -> ping",
    );
}
