use moorline_resolve::{Relation, Resolver, Target};

use crate::project::Files;

const APPLIANCES: &str = "
=== src/home/Oven.java
package home;
public class Oven { public Oven start() { return this; } }
=== src/home/Fan.java
package home;
public class Fan { public void start() {} }
";

fn with_appliances(text: &str) -> Files {
    Files::parse(&[APPLIANCES, text].concat())
}

#[test]
fn a_receiver_has_its_declared_type() {
    let files = with_appliances(
        "=== src/home/Kitchen.java
package home;
class Kitchen {
  Oven oven;
  void field() { oven.start(); }
  void thisField() { this.oven.start(); }
  void parameter(Oven given) { given.start(); }
}",
    );
    files.assert_named(
        Relation::Calls,
        "Kitchen.field -> Oven.start
         Kitchen.thisField -> Oven.start
         Kitchen.parameter -> Oven.start",
    );
}

#[test]
fn types_flow_through_generics_lambdas_and_patterns() {
    let files = with_appliances(
        "=== src/app/Main.java
package app;
import home.*;
import java.util.*;
record Pair<A>(A first, Fan fan) {}
@Data @Builder class Lombok { private Oven oven; }
class Main {
  Oven device;
  void shadowed(Fan device) { device.start(); }
  void afterBlock() { { Fan device = null; } device.start(); }
  void list(Map<String, List<Oven>> all) { all.get(\"a\").get(0).start(); }
  void loop(Map<Fan, Oven> all) { for (var entry : all.entrySet()) entry.getKey().start(); }
  void array(Oven... all) { all[0].start(); }
  void stream(List<Pair<Oven>> all) { all.stream().map(p -> p.fan()).forEach(f -> f.start()); }
  void generic(Pair<Oven> pair) { pair.first().start(); }
  void reference(List<Fan> all) { all.forEach(Fan::start); }
  void pattern(Object any) { if (any instanceof Fan fan) fan.start(); }
  <T extends Oven> void bound(T item) { item.start(); }
  void getter(Lombok bean) { bean.getOven().start(); }
  void built() { Lombok.builder().oven(null).build().setOven(null); }
  void full() { new home.Fan().start(); }
  void unknown(Oven oven) { oven.stop(); oven.toString(); }
}",
    );
    files.assert_named(
        Relation::Calls,
        "Main.shadowed -> Fan.start
         Main.afterBlock -> Oven.start
         Main.list -> Oven.start
         Main.loop -> Fan.start
         Main.array -> Oven.start
         Main.stream -> Fan.start
         Main.generic -> Oven.start
         Main.reference -> Fan.start
         Main.pattern -> Fan.start
         Main.bound -> Oven.start
         Main.getter -> Oven.start
         Main.full -> Fan, Fan.start",
    );
    files.assert_named(
        Relation::Reads,
        "Main.afterBlock -> Main.device
         Main.stream -> Pair.fan
         Main.generic -> Pair.first
         Main.getter -> Lombok.oven",
    );
    files.assert_named(Relation::Writes, "Main.built -> Lombok.oven");
    assert_eq!(files.gaps(), ["oven.stop: unknown_member"]);
}

#[test]
fn imports_packages_and_nested_classes() {
    let files = Files::parse(
        "
=== a/src/main/java/p/Util.java
package p;
public class Util { public static void one() {} public static void two() {} public static class Inner { static void go() {} } }
class Lodger { static void go() {} }
=== a/src/main/java/q/Util.java
package q;
public class Util { public static void one() {} }
=== b/src/main/java/p/Util.java
package p;
public class Util { public static void one() {} }
=== a/src/main/java/p/Same.java
package p;
class Same { void lodger() { Lodger.go(); } }
=== a/src/test/java/p/UtilTest.java
package p;
class UtilTest { void own() { Util.one(); } }
=== a/src/main/java/p/Other.java
package p;
import q.Util;
import static p.Util.two;
import p.Util.Inner;
class Other { void imported() { Util.one(); } void statically() { two(); } void nested() { Inner.go(); } }
=== a/src/main/java/r/Wild.java
package r;
import static q.Util.*;
import org.elsewhere.Util;
class Wild { void all() { one(); } void outside() { Util.one(); } }
",
    );
    let edges = files.edges(Relation::Calls);
    let short: Vec<_> = edges.iter().map(|edge| edge.replace("src/main/java/", "")).collect();
    assert_eq!(
        short,
        [
            "a/p/Other.java::Other.imported -> a/q/Util.java::Util.one",
            "a/p/Other.java::Other.nested -> a/p/Util.java::Util.Inner.go",
            "a/p/Other.java::Other.statically -> a/p/Util.java::Util.two",
            "a/p/Same.java::Same.lodger -> a/p/Util.java::Lodger.go",
            "a/r/Wild.java::Wild.all -> a/q/Util.java::Util.one",
            "a/src/test/java/p/UtilTest.java::UtilTest.own -> a/p/Util.java::Util.one",
        ]
    );
    assert_eq!(files.gaps(), [""; 0]);
}

#[test]
fn overloads_are_chosen_as_the_compiler_does() {
    let cases = [
        ("f(1)", "A.f(int)"),
        ("f('c')", "A.f(int)"),
        ("f(1L)", "A.f(double)"),
        ("f(\"s\" + 1)", "A.f(String)"),
        ("f(Integer.valueOf(1))", "A.f(Object)"),
        ("f(this)", "B.f(A)"),
        ("f(1, 2)", "A.f(int[])"),
        ("f(new int[0])", "A.f(int[])"),
        ("new R(1, 2)", "R"),
        ("new R(1)", "R.R(int)"),
        ("f(x -> x)", "A.f(Function)"),
        ("new A(\"s\")", "A.A(String)"),
    ];
    for (call, expected) in cases {
        let project = Files::parse(&format!(
            "=== A.java
import java.util.function.Function;
class A {{
  A(int n) {{}} A(String s) {{}}
  void f(Object o) {{}} void f(String s) {{}} void f(int n) {{}} void f(double n) {{}} void f(int... n) {{}}
  void f(Function<A, A> g) {{}}
}}
record R(int a, int b) {{ R(int a) {{}} }}
class B extends A {{ void f(A a) {{}} void call() {{ {call}; }} }}"
        ));
        let files = project.list();
        let (resolver, file) = (Resolver::new(&files, &project), files.id("A.java").unwrap());
        let edges = resolver.resolve(file).edges;
        let keys = edges.iter().filter_map(|edge| match (edge.relation, &edge.target) {
            (Relation::Calls, Target::Symbol(to)) => {
                Some(resolver.record(file)?[to.symbol].key.split_once(':')?.1)
            }
            _ => None,
        });
        assert_eq!(keys.collect::<Vec<_>>(), [expected], "{call}");
    }
}

#[test]
fn inheritance_fields_and_types() {
    let files = Files::parse(
        "=== Shapes.java
interface Shape<T> { void draw(T on); default void hide() {} }
abstract class Base implements Shape<Mode> { static int count; Base(int n) { count += n; } void size(int n) {} }
enum Mode { FAST, SLOW }
class Dot extends Base {
  int[] marks;
  Dot() { super(1); }
  public void draw(Mode mode) { hide(); marks[0] = 1; switch (mode) { case FAST: } }
  void size(long n) { super.size(1); }
  Object other() { return new Shape<Dot>() { public void draw(Dot dot) { other(); } }; }
}",
    );
    files
        .assert_named(Relation::Inherits, "Base -> Shape\nDot -> Base\nDot.other.<Shape> -> Shape");
    files.assert_named(
        Relation::Overrides,
        "Dot.draw -> Shape.draw\nDot.other.<Shape>.draw -> Shape.draw",
    );
    files.assert_named(
        Relation::Calls,
        "Dot.Dot -> Base.Base
         Dot.draw -> Shape.hide
         Dot.size -> Base.size
         Dot.other -> Shape
         Dot.other.<Shape>.draw -> Dot.other",
    );
    files.assert_named(Relation::Writes, "Base.Base -> Base.count\nDot.draw -> Dot.marks");
    files
        .assert_named(Relation::Reads, "Base.Base -> Base.count\nDot.draw -> Dot.marks, Mode.FAST");
    files.assert_named(
        Relation::UsesType,
        "Base -> Mode, Shape\nDot -> Base\nDot.draw -> Mode\nDot.other -> Dot, Shape\nDot.other.<Shape>.draw -> Dot",
    );
}

#[test]
fn spring_and_jakarta_inject_and_pass_events() {
    let files = Files::parse(
        r#"=== App.java
import java.util.List;
import org.springframework.context.ApplicationEventPublisher;
import jakarta.enterprise.event.Event;
interface Store {}
@Repository class DbStore implements Store {}
class MemoryStore implements Store {}
@Component class Clock {}
record Placed() {}
record Paid() {}
@Service class Sole { Sole(Store store, @Value("${x}") Paid setting) {} }
@Service class Twice { Twice(Clock clock) {} Twice() {} }
class Plain { Plain(Clock clock) {} }
class Field { @Autowired List<Clock> clocks; }
class Setter { @Inject void set(Clock clock) {} }
@Service @RequiredArgsConstructor class Lombok { final Clock clock; Store later; }
@Configuration class Beans { @Bean Plain plain(Clock clock) { return null; } }
class Events {
  ApplicationEventPublisher events;
  Event<Paid> paid;
  void place() { var event = new Placed(); events.publishEvent(event); }
  void pay() { paid.fire(new Paid()); }
  @EventListener void on(Placed event) {}
  @TransactionalEventListener(classes = {Placed.class, Paid.class}) void either() {}
  void observe(@Observes Paid event, Clock clock) {}
}"#,
    );
    files.assert_named(
        Relation::Injects,
        "Sole -> Store, DbStore?\nField -> Clock\nSetter -> Clock\nLombok -> Clock\nBeans.plain -> Clock",
    );
    files.assert_named(Relation::PublishesType, "Events.place -> Placed\nEvents.pay -> Paid");
    files.assert_named(
        Relation::ListensType,
        "Events.on -> Placed\nEvents.either -> Placed, Paid\nEvents.observe -> Paid",
    );
}

#[test]
fn topics_variables_and_settings() {
    let files = Files::parse(
        r#"
=== src/main/resources/application.yml
db: {host: a, max-size: 2}
app: {topic: b}
=== Topics.java
class Topics { static final String BASE = "shop."; static final String ORDERS = BASE + "orders"; }
=== App.java
import java.util.List;
import org.springframework.kafka.core.*;
import org.springframework.core.env.Environment;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import redis.clients.jedis.Jedis;
@ConfigurationProperties(prefix = "db") class Db { int maxSize; }
class App {
  KafkaTemplate<String, String> kafka; RabbitTemplate rabbit; Mailer mailer;
  @Value("${app.topic}") String topic;
  @Value("${PORT:80}") int port;
  void constant() { kafka.send(Topics.ORDERS, "body"); mailer.send("no topic"); }
  void computed(String end) { kafka.send(Topics.BASE + end, "body"); }
  void configured() { kafka.send(topic, "body"); }
  void record() { send(new ProducerRecord<>("audit", "body")); }
  void rabbit() { rabbit.convertAndSend("exchange", "key", "body"); }
  void redis(Jedis jedis) { jedis.publish("news", "body"); }
  void nats(io.nats.client.Connection nats) { nats.publish("ping", null); nats.subscribe("pong"); }
  @KafkaListener(topics = {Topics.ORDERS, "${app.topic}"}, groupId = "g") void listen() {}
  @RabbitListener(queues = "key") void queue() {}
  void poll(KafkaConsumer<String, String> consumer) { consumer.subscribe(List.of("a", "b")); }
  void settings(Environment env) { env.getProperty("db.host"); System.getenv("HOME"); System.getenv().get("USER"); }
}"#,
    );
    files.assert_named(
        Relation::PublishesTo,
        "App.constant -> #shop.orders
         App.configured -> #${app.topic}
         App.record -> #audit
         App.rabbit -> #key
         App.redis -> #news
         App.nats -> #ping",
    );
    files.assert_named(
        Relation::SubscribesTo,
        "App.listen -> #shop.orders, #${app.topic}\nApp.queue -> #key\nApp.poll -> #a, #b\nApp.nats -> #pong",
    );
    files.assert_named(Relation::ReadsEnv, "App.port -> $PORT\nApp.settings -> $HOME, $USER");
    files.assert_named(
        Relation::ReadsConfigKey,
        "App.topic -> app.topic\nApp.listen -> app.topic\nApp.settings -> db.host\nDb.maxSize -> db.max-size",
    );
}

#[test]
fn routes_call_their_handlers() {
    let files = Files::parse(
        r#"=== Api.java
@RestController @RequestMapping(Carts.BASE) class Carts {
  static final String BASE = "/carts";
  static final String ONE = "/{id}";
  @GetMapping void list() {}
  @PutMapping(path = {ONE, ONE + "/all"}, produces = "text/plain") void put() {}
  @RequestMapping(value = "old", method = {RequestMethod.GET, RequestMethod.POST}) void old() {}
}
@Path("/items") class Items { @DELETE @Path("{id}") void remove() {} }
@FeignClient("shop") interface Client { @GetMapping("/remote") void remote(); }
class Functional { void ping() {} void routes(App app) { app.get("/ping", this::ping); map.get("/key", 1); } }"#,
    );
    files.assert_named(
        Relation::Calls,
        "GET /carts -> Carts.list
         PUT /carts/{id} -> Carts.put
         PUT /carts/{id}/all -> Carts.put
         GET /carts/old -> Carts.old
         POST /carts/old -> Carts.old
         DELETE /items/{id} -> Items.remove
         GET /ping -> Functional.ping
         Functional.routes -> Functional.ping",
    );
}
