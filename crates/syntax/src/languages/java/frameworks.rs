//! Spring, Jakarta and their kin: injection, events, topics, settings, tests.

use super::annotations::{annotated, annotations, elements, name_of};
use super::members::parameter_type;

use super::{Walker, has_modifier};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{BindingKind, Expr, ExprId, ReferenceKind, SymbolId};

const INJECTION_POINTS: [&str; 4] = ["Autowired", "Inject", "Resource", "EJB"];
const SETTINGS: [&str; 3] = ["Value", "ConfigProperty", "Property"];
const COMPONENTS: [&str; 13] = [
    "Component",
    "Service",
    "Repository",
    "Controller",
    "RestController",
    "Configuration",
    "AutoConfiguration",
    "ControllerAdvice",
    "RestControllerAdvice",
    "SpringBootApplication",
    "ApplicationScoped",
    "RequestScoped",
    "Singleton",
];
/// Asking for one of these asks for what it holds.
const HOLDERS: [&str; 10] = [
    "List",
    "Set",
    "Collection",
    "Map",
    "Optional",
    "Provider",
    "ObjectProvider",
    "ObjectFactory",
    "Instance",
    "Array",
];
const EVENT_LISTENERS: [&str; 3] =
    ["EventListener", "TransactionalEventListener", "ApplicationModuleListener"];
const TESTS: [&str; 5] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];

pub(super) fn class_of(member: Node<'_>) -> Option<Node<'_>> {
    member.parent()?.parent()
}

fn is_component(class: Node<'_>) -> bool {
    annotated(class, &COMPONENTS).is_some()
}

/// A component's only constructor needs no annotation.
fn is_sole_constructor(method: Node<'_>) -> bool {
    let is_constructor = |node: &Node<'_>| node.kind() == "constructor_declaration";
    is_constructor(&method)
        && class_of(method).is_some_and(is_component)
        && method.parent().is_some_and(|body| body.children().filter(is_constructor).count() == 1)
}

/// Whether Lombok writes a component's constructor, and that takes this field.
fn is_set_by_lombok(field: Node<'_>, declarator: Node<'_>) -> bool {
    let Some(class) = class_of(field).filter(|&class| is_component(class)) else { return false };
    let is_required = has_modifier(field, "final")
        && annotated(class, &["RequiredArgsConstructor", "Data"]).is_some();
    let is_free = !has_modifier(field, "static") && declarator.field("value").is_none();
    is_free && (is_required || annotated(class, &["AllArgsConstructor"]).is_some())
}

impl Walker<'_> {
    pub(super) fn is_test(&self, method: Node<'_>) -> bool {
        annotated(method, &TESTS).is_some()
            || (self.out.in_test_file && method.field_text("name").starts_with("test"))
    }

    fn inject(&mut self, ty: ExprId, point: Node<'_>) {
        let record = &self.out.record;
        let bean = match record[ty] {
            Expr::Apply { base, arguments }
                if record.last_name(base).is_some_and(|name| HOLDERS.contains(&name)) =>
            {
                record[arguments].last().copied().unwrap_or(ty)
            }
            _ => ty,
        };
        if annotated(point, &SETTINGS).is_none() {
            self.out.refer(ReferenceKind::Injects, bean, point.field("type").unwrap_or(point));
        }
    }

    pub(super) fn injected_component(&mut self, record: Node<'_>, component: Node<'_>, ty: ExprId) {
        if is_component(record) {
            self.inject(ty, component);
        }
        self.bound_property(record, component.field("name"));
    }

    /// Called with the field's class as the owner, since it is the class that receives the bean.
    pub(super) fn framework_field(
        &mut self,
        field: Node<'_>,
        declarator: Node<'_>,
        symbol: SymbolId,
        ty: ExprId,
    ) {
        if annotated(field, &INJECTION_POINTS).is_some() || is_set_by_lombok(field, declarator) {
            self.inject(ty, field);
        }
        let Some(class) = class_of(field).filter(|_| !has_modifier(field, "static")) else {
            return;
        };
        self.owned_by(symbol, |walker| walker.bound_property(class, declarator.field("name")));
    }

    /// A member of a `@ConfigurationProperties` class is filled from the key of its name, in either spelling.
    fn bound_property(&mut self, class: Node<'_>, name: Option<Node<'_>>) {
        let (Some(annotation), Some(name)) = (annotated(class, &["ConfigurationProperties"]), name)
        else {
            return;
        };
        let Some(prefix) = self.texts(annotation, &["value", "prefix"]).pop() else { return };
        let dash = |c: char| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase());
        let mut spellings =
            vec![name.text().to_owned(), name.text().chars().flat_map(dash).collect()];
        spellings.dedup();
        for spelling in spellings {
            let key = self.out.text(&format!("{prefix}.{spelling}"));
            self.out.refer(ReferenceKind::ReadsConfigKey, key, name);
        }
    }

    pub(super) fn framework_method(
        &mut self,
        method: Node<'_>,
        symbol: SymbolId,
        parameters: &[(Node<'_>, ExprId)],
    ) {
        let is_injected =
            annotated(method, &INJECTION_POINTS).is_some() || is_sole_constructor(method);
        if is_injected || annotated(method, &["Bean", "Provides"]).is_some() {
            self.out.owner =
                self.out.record[symbol].parent.filter(|_| is_injected).unwrap_or(symbol);
            for &(parameter, ty) in parameters {
                self.inject(ty, parameter);
            }
            self.out.owner = symbol;
        }
        let listener = annotated(method, &EVENT_LISTENERS);
        let listed =
            listener.map(|listener| elements(listener, &["value", "classes"])).unwrap_or_default();
        for class in listed.iter().filter_map(|literal| literal.first_named()) {
            let ty = self.ty(class);
            self.out.refer(ReferenceKind::ListensType, ty, class);
        }
        let takes_event = listed.is_empty()
            && (listener.is_some() || method.field_text("name") == "onApplicationEvent");
        for &(parameter, ty) in parameters {
            if takes_event || annotated(parameter, &["Observes", "ObservesAsync"]).is_some() {
                self.out.refer(
                    ReferenceKind::ListensType,
                    ty,
                    parameter_type(parameter).unwrap_or(parameter),
                );
            }
        }
        // A listener class names its topics once, for all of its handlers.
        if annotated(method, &["KafkaHandler", "RabbitHandler"]).is_some() {
            class_of(method)
                .into_iter()
                .flat_map(annotations)
                .for_each(|shared| self.framework_annotation(shared));
        }
        self.routes(method, symbol);
    }

    /// The topics and keys that an annotation names, on behalf of the current owner.
    pub(super) fn framework_annotation(&mut self, annotation: Node<'_>) {
        let (kind, keys): (_, &[&str]) = match name_of(annotation) {
            "KafkaListener" => (ReferenceKind::Subscribes, &["topics"]),
            "TopicPartition" => (ReferenceKind::Subscribes, &["topic"]),
            "RabbitListener" => (ReferenceKind::Subscribes, &["queues"]),
            "QueueBinding" => (ReferenceKind::Subscribes, &["key"]),
            "JmsListener" => (ReferenceKind::Subscribes, &["destination"]),
            "Incoming" | "Queue" => (ReferenceKind::Subscribes, &["value", "name"]),
            "Outgoing" | "SendTo" => (ReferenceKind::Publishes, &["value"]),
            "ConfigProperty" | "Property" => (ReferenceKind::ReadsConfigKey, &["name"]),
            _ => return,
        };
        for element in elements(annotation, keys) {
            let name = self.constant(element);
            self.out.refer(kind, name, element);
        }
    }

    /// `new ProducerRecord<>("orders", …)` and `addMessageListener(…, new ChannelTopic("orders"))`.
    pub(super) fn topic_of_object(
        &mut self,
        creation: Node<'_>,
        class: Node<'_>,
        arguments: &[ExprId],
    ) {
        let taker =
            creation.parent().and_then(Node::parent).map_or("", |call| call.field_text("name"));
        let kind = match (class.text(), taker) {
            ("ProducerRecord", _) => ReferenceKind::Publishes,
            ("ChannelTopic" | "PatternTopic", "addMessageListener") => ReferenceKind::Subscribes,
            _ => return,
        };
        self.out.refer(kind, arguments.first().copied().unwrap_or_default(), class);
    }

    /// What `@Value("${app.topic}")` fills in is known by that text, which a listener's annotation repeats.
    pub(super) fn configured_text(&mut self, declaration: Node<'_>) -> ExprId {
        let text = annotated(declaration, &["Value"])
            .and_then(|value| self.texts(value, &["value"]).pop());
        text.map_or(ExprId::UNKNOWN, |text| self.out.text(&text))
    }

    /// Tells the resolver that a framework makes instances of this class.
    pub(super) fn mark_component(&mut self, class: Node<'_>) {
        if is_component(class) || annotated(class, &["Named", "Stateless", "Dependent"]).is_some() {
            self.out.bind("<component>", BindingKind::Hoisted, ExprId::UNKNOWN);
        }
    }

    /// The strings given for `keys`. A constant of another file stands as its name in braces.
    pub(super) fn texts(&mut self, annotation: Node<'_>, keys: &[&str]) -> Vec<String> {
        elements(annotation, keys).into_iter().map(|element| self.text_of(element)).collect()
    }

    fn text_of(&mut self, node: Node<'_>) -> String {
        if node.kind() == "binary_expression" {
            return node.named_children().map(|part| self.text_of(part)).collect();
        }
        let own_class = self.out.record.last_name(self.out.subject());
        let own_constant =
            node.field("field").filter(|_| Some(node.field_text("object")) == own_class);
        let value = self.constant(own_constant.unwrap_or(node));
        self.out.known_text(value).map_or_else(|| format!("{{{}}}", node.text()), str::to_owned)
    }
}
