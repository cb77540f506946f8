//! A few described classes, for tests that need no JVM.

use serde_json::{Value, json};

use super::class::Description;

const PUBLIC: u32 = 0x1;
const STATIC: u32 = 0x9;
const ABSTRACT: u32 = 0x401;
const INTERFACE: u32 = 0x601;
const FINAL: u32 = 0x11;

/// `shop.Crate<T extends Comparable<? super T>>`, what it mentions, a self-bounded `Node`, and a
/// `Till` that depends on a `Bank`.
pub(crate) fn describe(name: &str) -> Option<Description> {
    let comparable = |own: &str| format!("Ljava/lang/Object;Ljava/lang/Comparable<L{own};>;");
    let (access, signature, members): (u32, String, Vec<Value>) = match name {
        "java.lang.Object" => (PUBLIC, String::new(), vec![]),
        "java.lang.Comparable" => (
            INTERFACE,
            "<T:Ljava/lang/Object;>Ljava/lang/Object;".into(),
            vec![],
        ),
        "java.lang.String" => (FINAL, comparable("java/lang/String"), vec![]),
        "java.lang.Integer" => (FINAL, comparable("java/lang/Integer"), vec![]),
        "java.lang.IllegalStateException" => (PUBLIC, "Ljava/lang/Object;".into(), vec![]),
        "java.lang.Iterable" => (INTERFACE, "Ljava/lang/Object;".into(), vec![]),
        "java.nio.file.Path" => (
            INTERFACE,
            "Ljava/lang/Object;Ljava/lang/Iterable;".into(),
            vec![],
        ),
        "shop.Node" => (
            PUBLIC,
            "<N:Lshop/Node<TN;>;>Ljava/lang/Object;".into(),
            vec![],
        ),
        "shop.Leaf" => (PUBLIC, "Lshop/Node<Lshop/Leaf;>;".into(), vec![]),
        "shop.Rule" => (
            INTERFACE,
            "<T:Ljava/lang/Object;>Ljava/lang/Object;".into(),
            vec![member(
                ABSTRACT,
                "apply",
                "(Ljava/lang/Object;)Ljava/lang/Object;",
                "(TT;)TT;",
            )],
        ),
        "shop.Bank" => (
            INTERFACE,
            "Ljava/lang/Object;".into(),
            vec![
                plain(ABSTRACT, "balance", "(Ljava/lang/String;)I"),
                plain(ABSTRACT, "branch", "()Lshop/Bank;"),
                plain(ABSTRACT, "close", "()V"),
            ],
        ),
        "shop.Till" => (
            PUBLIC,
            "Ljava/lang/Object;".into(),
            vec![
                plain(PUBLIC, "<init>", "(Lshop/Bank;I)V"),
                plain(PUBLIC, "pay", "(I)Z"),
            ],
        ),
        "shop.Crate" => (
            PUBLIC,
            "<T::Ljava/lang/Comparable<-TT;>;>Ljava/lang/Object;".into(),
            vec![
                member(PUBLIC, "<init>", "(I)V", "(I)V"),
                member(PUBLIC, "put", "(Ljava/lang/Comparable;D)V", "(TT;D)V"),
                member(
                    PUBLIC,
                    "putAll",
                    "([Ljava/lang/Comparable;[B)I",
                    "([TT;[B)I",
                ),
                member(
                    PUBLIC,
                    "map",
                    "(Lshop/Rule;)Lshop/Crate;",
                    "(Lshop/Rule<TT;>;)Lshop/Crate<TT;>;",
                ),
                member(
                    PUBLIC,
                    "holds",
                    "(Ljava/lang/Object;)Z",
                    "(Ljava/lang/Object;)Z",
                ),
                member(
                    STATIC,
                    "label",
                    "(Lshop/Crate;[[J)Ljava/lang/String;",
                    "(Lshop/Crate<*>;[[J)Ljava/lang/String;",
                ),
                member(PUBLIC, "ship", "(Lshop/Missing;)V", "(Lshop/Missing;)V"),
            ],
        ),
        _ => return None,
    };
    let description = json!({
        "platform": name.starts_with("java."),
        "access": access,
        "sealed": false,
        "signature": signature,
        "simple_name": name.rsplit('.').next(),
        "members": members,
    });
    Some(serde_json::from_value(description).unwrap())
}

fn member(access: u32, name: &str, descriptor: &str, signature: &str) -> Value {
    json!({ "access": access, "name": name, "descriptor": descriptor, "signature": signature })
}

fn plain(access: u32, name: &str, descriptor: &str) -> Value {
    member(access, name, descriptor, descriptor)
}
