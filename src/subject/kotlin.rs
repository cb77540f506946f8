//! What Kotlin's metadata says of a class and its members, beyond what the JVM knows.

use serde::{Deserialize, Serialize};

use super::class::{ABSTRACT, Class, Member, STATIC};
use crate::java::signature::Signature;
use crate::java::types::Type;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct KotlinClass {
    /// It holds a file's top-level declarations, and is no type.
    pub is_file: bool,
    pub source_file: Option<String>,
    pub is_fun_interface: bool,
    /// For each of its own type variables, whether that is declared `in` or `out`.
    pub variant: Vec<bool>,
}

/// How source refers to a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    #[default]
    Function,
    Constructor,
    Getter,
    Setter,
    /// An object or a companion, which goes by the name of its class.
    Instance,
    /// An extension that stands for an unsigned number's constructor.
    Conversion,
}

/// What a Kotlin type adds to the JVM's type of the same shape.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Qualifiers {
    pub is_nullable: bool,
    /// `MutableList` rather than `List`.
    pub is_mutable: bool,
    /// A function type whose first parameter is `this`.
    pub has_receiver: bool,
    pub arguments: Vec<Qualifiers>,
}

/// A member as Kotlin source declares it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Declaration {
    pub name: String,
    pub form: Form,
    pub is_extension: bool,
    pub is_operator: bool,
    pub is_suspend: bool,
    pub is_protected: bool,
    pub is_internal: bool,
    pub is_deprecated: bool,
    /// The annotations that a caller must opt in to.
    pub markers: Vec<String>,
    /// A value class's member, which the JVM has as a static method over the content.
    pub takes_self: bool,
    /// An extension's receiver comes first.
    pub parameters: Vec<DeclaredParameter>,
    pub result: Qualifiers,
    /// The value class whose content the JVM's method gives.
    pub result_box: Option<String>,
    /// The method that fills in default arguments.
    pub defaults: Option<Target>,
    /// The code of an interface's method, where the JVM has the method as abstract.
    pub body: Option<Target>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct DeclaredParameter {
    pub name: String,
    pub qualifiers: Qualifiers,
    pub has_default: bool,
    pub is_vararg: bool,
    /// The value class whose content the JVM's method takes.
    pub boxed: Option<String>,
}

/// A method on the JVM.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Target {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    pub on_interface: bool,
}

/// A value class's constructor is a static method of this name.
pub(crate) const VALUE_CONSTRUCTOR: &str = "constructor-impl";

impl Declaration {
    /// Drops the last parameters of a constructor, where they only tell constructors apart.
    pub(super) fn drop_markers(&self, signature: &mut Signature) {
        if self.form == Form::Constructor {
            signature.parameters.truncate(self.parameters.len());
        }
    }

    /// Turns the JVM's signature into the source's.
    pub(super) fn restore(&self, signature: &mut Signature, owner: &str) {
        let parameters = &mut signature.parameters;
        if self.takes_self && !parameters.is_empty() {
            parameters.remove(0);
        }
        if self.is_suspend
            && let Some(continuation) = parameters.pop()
            && let [result] = continuation.arguments()
        {
            signature.result = result.without_wildcard().clone();
        }

        for (ty, declared) in parameters.iter_mut().zip(&self.parameters) {
            if let Some(class) = &declared.boxed {
                *ty = Type::named(class);
            }
        }
        if self.form == Form::Conversion {
            signature.result = Type::named(owner);
        } else if self.form == Form::Constructor {
            signature.result = Type::Void;
        } else if let Some(class) = &self.result_box {
            signature.result = Type::named(class);
        }
    }

    /// Whether the JVM's method takes and gives just what the source's does.
    pub fn is_direct(&self) -> bool {
        !self.is_suspend
            && !self.takes_self
            && self.form != Form::Conversion
            && self.result_box.is_none()
            && self.parameters.iter().all(|it| it.boxed.is_none())
    }
}

impl Class {
    /// Whether it holds the top-level declarations of a Kotlin file.
    pub fn is_kotlin_file(&self) -> bool {
        self.kotlin.as_ref().is_some_and(|it| it.is_file)
    }
}

impl Member {
    /// Gives a Kotlin member the name, flags and signatures that its source has.
    pub(super) fn restore_source(&mut self, owner: &str) {
        let Some(declaration) = &self.kotlin else {
            return;
        };
        declaration.restore(&mut self.generic, owner);
        declaration.restore(&mut self.erased, owner);
        if declaration.is_suspend && !self.generic.result.has_variables() {
            self.erased.result = self.generic.result.erased();
        }
        if declaration.form == Form::Constructor {
            self.name = "<init>".into();
        }
        if declaration.takes_self || declaration.form == Form::Constructor {
            self.access.0 &= !STATIC;
        }
        if declaration.body.is_some() {
            self.access.0 &= !ABSTRACT;
        }
    }

    /// The name that the JVM has for it.
    pub fn linked_name(&self) -> &str {
        match self.is_constructor() && !self.descriptor.ends_with(")V") {
            true => VALUE_CONSTRUCTOR,
            false => &self.name,
        }
    }

    pub fn is_getter(&self) -> bool {
        self.kotlin
            .as_ref()
            .is_some_and(|it| it.form == Form::Getter && !it.is_extension)
    }

    pub fn is_setter(&self) -> bool {
        self.kotlin
            .as_ref()
            .is_some_and(|it| it.form == Form::Setter)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::java::signature;

    fn restored(declaration: serde_json::Value, signature: &str) -> String {
        let declaration: Declaration = serde_json::from_value(declaration).unwrap();
        let mut signature = signature::member(signature).unwrap();
        declaration.restore(&mut signature, "a.Id");
        let parameters: Vec<_> = signature.parameters.iter().map(Type::to_string).collect();
        format!("({}): {}", parameters.join(", "), signature.result)
    }

    #[test]
    fn a_suspending_function_gives_what_its_continuation_takes() {
        let signature = "(ILkotlin/coroutines/Continuation<-La/B;>;)Ljava/lang/Object;";

        assert_eq!(
            restored(json!({"is_suspend": true}), signature),
            "(int): a.B"
        );
    }

    #[test]
    fn a_value_class_takes_the_place_of_its_content() {
        let declaration = json!({
            "takes_self": true, "parameters": [{"boxed": "a.Id"}, {}], "result_box": "a.Id",
        });

        assert_eq!(restored(declaration, "(JJI)J"), "(a.Id, int): a.Id");
    }
}
