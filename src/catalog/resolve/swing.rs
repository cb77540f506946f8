//! Adds what a person can do with the controls of a Swing component, and what they can see there.

use std::sync::Arc;

use serde_json::json;

use super::builder::Builder;
use super::program::Program;
use crate::catalog::{
    Indirect, IndirectForm, LinkedMember, Locator, Operation, OperationId, OperationKind, Role,
    TypeId,
};
use crate::java::types::{OBJECT, Primitive, STRING, Type};
use crate::subject::code::MethodId;

const CONTAINER: &str = "java.awt.Container";
/// How many children of one type are looked at. The search chooses which one to use.
const INSPECTED_CHILDREN: usize = 4;
/// So far from the subject that no constructors are added for a component that the subject gives.
const DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Nothing,
    Text,
    Number,
    Flag,
    Any,
}

#[derive(Clone, Copy)]
struct Usage {
    /// A verb for an action, and otherwise the property that it shows.
    word: &'static str,
    calls: &'static [&'static str],
    arguments: usize,
    takes: Value,
    gives: Value,
}

const fn action(
    word: &'static str,
    calls: &'static [&'static str],
    arguments: usize,
    takes: Value,
) -> Usage {
    Usage {
        word,
        calls,
        arguments,
        takes,
        gives: Value::Nothing,
    }
}

const fn property(word: &'static str, calls: &'static [&'static str], gives: Value) -> Usage {
    Usage {
        gives,
        ..action(word, calls, 0, Value::Nothing)
    }
}

/// The argument is how long the button is held down.
const CLICK: Usage = action("click", &["doClick"], 1, Value::Nothing);
const TYPE: Usage = action("type", &["setText"], 1, Value::Text);
const ENTER: Usage = action("enter", &["postActionEvent"], 0, Value::Nothing);
const SELECT: Usage = action("select", &["setSelectedIndex"], 1, Value::Number);
const SELECT_ROW: Usage = action("select", &["setRowSelectionInterval"], 2, Value::Number);
const ADJUST: Usage = action("adjust", &["setValue"], 1, Value::Number);
const TEXT: Usage = property("Text", &["getText"], Value::Text);
const ENABLED: Usage = property("Enabled", &["isEnabled"], Value::Flag);
const VISIBLE: Usage = property("Visible", &["isVisible"], Value::Flag);
const SELECTED: Usage = property("Selected", &["isSelected"], Value::Flag);
const SELECTION: Usage = property("Selection", &["getSelectedIndex"], Value::Number);
const ITEMS: Usage = property("Items", &["getModel", "getSize"], Value::Number);
const ROWS: Usage = property("Rows", &["getRowCount"], Value::Number);
const NUMBER: Usage = property("Value", &["getValue"], Value::Number);
const VALUE: Usage = property("Value", &["getValue"], Value::Any);

/// The classes of `javax.swing`, each before its superclasses.
const CONTROLS: [(&str, &[Usage]); 18] = [
    ("JButton", &[CLICK, ENABLED, TEXT]),
    ("JCheckBox", &[CLICK, SELECTED, ENABLED]),
    ("JRadioButton", &[CLICK, SELECTED, ENABLED]),
    ("JToggleButton", &[CLICK, SELECTED, ENABLED, TEXT]),
    ("AbstractButton", &[CLICK, ENABLED]),
    ("JPasswordField", &[TYPE, ENTER, ENABLED]),
    ("JTextField", &[TYPE, ENTER, TEXT, ENABLED]),
    ("JTextArea", &[TYPE, TEXT]),
    ("text.JTextComponent", &[TYPE]),
    ("JLabel", &[TEXT, VISIBLE]),
    ("JComboBox", &[SELECT, SELECTION, ITEMS, ENABLED]),
    ("JList", &[SELECT, SELECTION, ITEMS]),
    ("JTabbedPane", &[SELECT, SELECTION]),
    ("JTable", &[SELECT_ROW, ROWS]),
    ("JSlider", &[ADJUST, NUMBER]),
    ("JSpinner", &[ADJUST, VALUE]),
    ("JProgressBar", &[NUMBER]),
    ("JComponent", &[VISIBLE]),
];

struct Control {
    locator: Locator,
    /// The member that reads the field or calls the getter.
    accessor: Option<usize>,
    class: String,
    /// What the names of tests call it.
    noun: String,
    usages: &'static [Usage],
}

/// Adds the actions of the subject's classes, and of the plain containers that they give.
pub(super) fn add_actions(builder: &mut Builder) {
    let Program { code, .. } = builder.program;
    let is_listener = |&id: &MethodId| {
        let method = &code.methods[id];
        method.in_subject && method.descriptor.ends_with("Event;)V")
    };
    let listeners = Vec::from_iter((0..code.methods.len()).filter(is_listener));
    let operations = builder.catalog.operations.iter();
    let own = operations.filter(|it| it.is_declared_in_subject);
    let mut owners: Vec<_> = own.map(|it| it.result).collect();
    owners.sort();
    owners.dedup();
    for owner in owners {
        for control in controls(builder, owner) {
            for usage in control
                .usages
                .iter()
                .filter(|it| it.gives == Value::Nothing)
            {
                add(builder, owner, &control, usage, &listeners);
            }
        }
    }
}

pub(super) fn add_inspectors(builder: &mut Builder, owner: TypeId) -> Vec<OperationId> {
    let mut added = Vec::new();
    for mut control in controls(builder, owner) {
        let locators = match control.locator {
            Locator::Child(ty, _) => (0..INSPECTED_CHILDREN)
                .map(|index| Locator::Child(ty, Some(index)))
                .collect(),
            _ => vec![control.locator.clone()],
        };
        for locator in locators {
            control.locator = locator;
            for usage in control
                .usages
                .iter()
                .filter(|it| it.gives != Value::Nothing)
            {
                added.extend(add(builder, owner, &control, usage, &[]));
            }
        }
    }
    added
}

/// Whether a class is one of the JDK's components, whose own methods are not worth a test.
pub(super) fn is_component(class: &str) -> bool {
    ["java.awt.Component", CONTAINER].contains(&class) || class.starts_with("javax.swing.J")
}

/// The controls that a value has in its fields and getters, and then those among its children.
fn controls(builder: &mut Builder, owner: TypeId) -> Vec<Control> {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let own = code.methods.iter().filter(|it| it.in_subject);
    let calls = || own.clone().flat_map(|it| &it.calls);
    let ty = builder.catalog[owner].java.clone();
    let Some(class) = classes.of(&ty) else {
        return Vec::new();
    };
    if builder.program.is_kotlin() || !calls().any(|call| call.0.starts_with("javax.swing.")) {
        return Vec::new();
    }
    let kind_of = |class: &str| {
        let kinds = CONTROLS.iter();
        let mut kinds = kinds.map(|(name, usages)| (format!("javax.swing.{name}"), *usages));
        kinds.find(|(name, _)| classes.is_subclass(class, name))
    };
    let mut found = Vec::new();
    if subject.contains(&class.name) {
        for inherited in classes.instance_members(&ty) {
            let member = inherited.member();
            let is_open = !inherited.class.platform
                && member.erased.parameters.is_empty()
                && member.erased.throws.is_empty()
                && (member.is_field() || member.is_getter() || member.name.starts_with("get"))
                && classes.may_access(&inherited.class, member.access);
            let result = member.erased.result.class_name().filter(|_| is_open);
            let Some((kind, usages)) = result.and_then(|it| kind_of(it)) else {
                continue;
            };
            let (link, locator) = match member.is_field() {
                true => ("read", Locator::Field(member.name.clone())),
                false => ("method", Locator::Getter(member.name.clone())),
            };
            let accessor = builder.number_of(LinkedMember {
                has_receiver: true,
                on_interface: class.access.is_interface(),
                ..LinkedMember::plain(link, &class.name, &member.name, &member.descriptor)
            });
            let noun = member.name.strip_prefix("get").unwrap_or(&member.name);
            found.push(Control {
                locator,
                accessor: Some(accessor),
                class: kind,
                noun: noun.into(),
                usages,
            });
        }
        if let Some((kind, usages)) = kind_of(&class.name).filter(|it| it.1.len() > 1) {
            found.push(Control {
                locator: Locator::Itself,
                accessor: None,
                class: kind,
                noun: String::new(),
                usages,
            });
        }
    }
    if classes.is_subclass(&class.name, CONTAINER)
        && (subject.contains(&class.name) || kind_of(&class.name).is_none_or(|it| it.1.len() == 1))
    {
        let made = calls().filter(|call| call.1 == "<init>" && call.0 != *class.name);
        let mut kinds: Vec<_> = made.filter_map(|call| kind_of(&call.0)).collect();
        kinds.retain(|(kind, _)| kind != "javax.swing.JComponent");
        kinds.sort_by(|left, right| left.0.cmp(&right.0));
        kinds.dedup_by(|left, right| left.0 == right.0);
        for (kind, usages) in kinds {
            found.push(Control {
                locator: Locator::Child(builder.intern(&Type::named(&kind)), None),
                accessor: None,
                noun: kind.rsplit(['.', 'J']).next().unwrap_or_default().into(),
                class: kind,
                usages,
            });
        }
    }
    found
}

fn add(
    builder: &mut Builder,
    owner: TypeId,
    control: &Control,
    usage: &Usage,
    listeners: &[MethodId],
) -> Option<OperationId> {
    let is_action = usage.gives == Value::Nothing;
    let takes_value = usage.takes != Value::Nothing;
    let mut inputs = vec![owner];
    if matches!(control.locator, Locator::Child(_, None)) {
        inputs.push(builder.intern(&Value::Number.ty()));
    }
    inputs.extend(takes_value.then(|| builder.intern(&usage.takes.ty())));
    let mut letters = control.noun.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let noun: String = first.chain(letters).collect();
    let indirect = Indirect {
        form: IndirectForm::Control {
            locator: control.locator.clone(),
            calls: usage.calls,
            arguments: usage.arguments,
            takes_value,
        },
        runs: listeners.to_vec(),
    };
    let result = builder.intern(&usage.gives.ty());
    let (name, role) = match is_action {
        true => (format!("{}{noun}", usage.word), Role::Target),
        false => (format!("get{noun}{}", usage.word), Role::Inspector),
    };
    let operation = Operation {
        name,
        has_receiver: true,
        role,
        indirect: Some(Arc::new(indirect)),
        ..Operation::plain(OperationKind::Method, None, inputs, result)
    };
    let index = match control.locator {
        Locator::Child(_, index) => index,
        _ => None,
    };
    let member = LinkedMember {
        has_receiver: true,
        plan: json!({
            "type": control.class,
            "accessor": control.accessor,
            "is_itself": matches!(control.locator, Locator::Itself),
            "index": index,
            "calls": usage.calls,
            "arguments": usage.arguments,
            "is_action": is_action,
            "takes_value": takes_value,
        }),
        ..LinkedMember::plain("control", "", "", "")
    };
    builder.add(operation, member, DEPTH)
}

impl Value {
    fn ty(self) -> Type {
        match self {
            Self::Nothing => Type::Void,
            Self::Text => Type::named(STRING),
            Self::Number => Type::Primitive(Primitive::Int),
            Self::Flag => Type::Primitive(Primitive::Boolean),
            Self::Any => Type::named(OBJECT),
        }
    }
}
